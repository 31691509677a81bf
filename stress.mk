# With mounts of its own, and no network but loopback.
ALONE = unshare --mount --net $(if $(filter 0,$(shell id -u)),,--map-root-user) \
	sh -c 'PATH=$$PATH:/usr/sbin ip link set lo up && exec "$$@"' sh
STRESS ?= tests/stress/broken_writes.py tests/stress/past_limits.py tests/stress/offline.py tests/test_histories.py

.PHONY: stress fuzz

# Linux only. KILLS, HISTORIES and SEED choose how much is tried, and which.
stress: $(BIN)/pytest
	HISTORIES=$${HISTORIES:-40} $(ALONE) $(BIN)/pytest $(STRESS)

# FUZZ_SECONDS is the time for each parser.
fuzz: $(BIN)/pytest
	$(BIN)/pytest tests/stress/fuzz.py
