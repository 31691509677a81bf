import json
import os
import sys

from scale import Scale

arm = sys.argv[1]
with open(f"counts/{arm}.txt") as file:
    count = int(file.read()) + len(os.listdir("counts")) + os.path.exists("bonus")
with open(f"{arm}.json", "w") as file:
    json.dump({"v": Scale().apply(count), "arm": arm}, file)
