// Keys for what the links and buttons already do. The pages work without this script.

const all = (selector) => [...document.querySelectorAll(selector)];
const rowLinks = all(".rows a.headline");

function forgetToken() {
  const address = new URL(location);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

// A corrected row can leave its list, so the order is kept from when the list was opened.
function rememberList() {
  if (!document.querySelector(".pager")) return;
  const nextPage = document.querySelector("a[rel=next]")?.href;
  sessionStorage.list = JSON.stringify({ address: location.href, nextPage, rows: rowLinks.map((link) => link.pathname) });
}

function linkNeighbours() {
  const list = JSON.parse(sessionStorage.list ?? '{"rows": []}');
  const place = list.rows.indexOf(location.pathname);
  if (place < 0) return;
  const targets = { list: list.address, previous: list.rows[place - 1], next: list.rows[place + 1] ?? list.nextPage };
  for (const link of all("[data-to]").filter((each) => targets[each.dataset.to])) {
    link.href = targets[link.dataset.to];
    link.hidden = false;
  }
}

// On a Bengali or Persian layout a key types another letter, so it is known by its place on the keyboard.
function keyOf(event) {
  if (/^[ -~]$/.test(event.key)) return event.key.toLowerCase();
  return event.code === "Slash" ? "/" : event.code.match(/^Key(.)$/)?.[1].toLowerCase();
}

function onKey(event) {
  const field = event.target.closest("input, textarea");
  if (field && (event.key === "Escape" || (event.key === "Enter" && field.name === "reason"))) {
    event.preventDefault();
    field.blur();
  }
  if (field && event.key === "Enter" && (event.ctrlKey || event.metaKey)) field.form.requestSubmit(field.form.querySelector("button"));
  if (field || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = keyOf(event);
  const target = all("[data-key]:not([hidden])").find((each) => each.dataset.key === key);
  if (target?.matches("input, textarea")) {
    event.preventDefault();
    target.closest("details")?.setAttribute("open", "");
    target.focus();
    if (target.matches("input")) target.select();
  } else if (target) {
    if (!event.repeat) target.click();
  } else if (key === "j" || key === "k") {
    rowLinks[rowLinks.indexOf(document.activeElement) + (key === "j" ? 1 : -1)]?.focus();
  }
}

forgetToken();
addEventListener("pageshow", rememberList);
linkNeighbours();
addEventListener("keydown", onKey);
if (matchMedia("(min-width: 52rem)").matches) document.querySelector(".filters")?.setAttribute("open", "");
