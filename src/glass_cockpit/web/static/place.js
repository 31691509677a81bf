// Where the person is, kept in the address: `card`, `against`, `tour`, `brief`, `view` and the moment, `at`.

const followers = [];

export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function follow(follower) {
  followers.push(follower);
}

/** An empty value takes that part away. `quietly` adds nothing to the browser's history. */
export function go(changes, quietly = false) {
  const parts = Object.entries({ ...place(), ...changes }).filter(([, value]) => value);
  const address = location.pathname + (parts.length ? `#${new URLSearchParams(parts)}` : "");
  if (address === location.pathname + location.hash) return;
  history[quietly ? "replaceState" : "pushState"](null, "", address);
  announce();
}

export function select(card) {
  go({ card, against: "", tour: "", brief: "" });
}

function announce() {
  for (const follower of followers) follower(place());
}

addEventListener("hashchange", announce);

// A link names only what it changes, so following one keeps the moment.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.matches(".skip")) return document.querySelector(link.hash).focus();
  const changes = Object.fromEntries(new URLSearchParams(link.hash.slice(1)));
  go(changes.card ? { against: "", tour: "", ...changes } : changes);
});
