// Keeps a live page up to date, and gives "/" to the search box. The pages work without it.

const everyMs = 2000;
// After lateMs the page stops vouching for the state. The request goes on until giveUpMs, since a large crawl may be slow to count.
const lateMs = 4000;
const giveUpMs = 120000;
const main = /** @type {HTMLElement} */ (document.getElementById("main"));
const notice = /** @type {HTMLElement} */ (document.getElementById("notice"));
const pause = document.getElementById("pause");
let paused = false;
let updated = new Date();

/**
 * Makes a node like another by changing only what differs, which keeps focus, selection and scrolling.
 * @param {Node} node
 * @param {Node} model
 */
function patch(node, model) {
  if (!(node instanceof Element && model instanceof Element)) {
    if (node.nodeValue !== model.nodeValue) node.nodeValue = model.nodeValue;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  let next = node.firstChild;
  for (const wanted of [...model.childNodes]) {
    // Only what has an id is sought further on.
    let match = next;
    while (match && idOf(wanted) && !alike(match, wanted)) match = match.nextSibling;
    if (!match || !alike(match, wanted)) {
      node.insertBefore(wanted, next);
      continue;
    }
    removeRange(next, match);
    patch(match, wanted);
    next = match.nextSibling;
  }
  removeRange(next, null);
}

/** @type {(node: Node) => string} */
const idOf = (node) => (node instanceof Element ? node.id : "");

/** @type {(a: Node, b: Node) => boolean} */
const alike = (a, b) => a.nodeName === b.nodeName && idOf(a) === idOf(b);

/**
 * @param {ChildNode | null} from
 * @param {ChildNode | null} until
 */
function removeRange(from, until) {
  while (from && from !== until) {
    const gone = from;
    from = from.nextSibling;
    gone.remove();
  }
}

/** @param {string} text */
function say(text) {
  if (notice.textContent !== text) notice.textContent = text;
}

/**
 * Takes away whatever says that something is going on now. The next update brings it back.
 * @param {string} why
 */
function doubt(why) {
  say(`Not updating: ${why}.`);
  for (const element of main.querySelectorAll("[data-live]")) element.remove();
  const state = document.getElementById("state");
  const badge = state?.querySelector(".badge");
  const detail = state?.querySelector(".sentence");
  if (!state || !badge || !detail) return;
  state.className = "card verdict warn";
  state.dataset.state = "unknown";
  badge.className = "badge warn";
  badge.textContent = "Unknown";
  detail.textContent = `${why}. This page was last updated at ${updated.toLocaleTimeString()}.`;
  state.querySelector(":scope > p")?.remove();
}

async function refresh() {
  const late = setTimeout(() => doubt("the server does not answer"), lateMs);
  try {
    const response = await fetch(location.origin + location.pathname + location.search, { signal: AbortSignal.timeout(giveUpMs) });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("main");
    if (!response.ok || !fresh) return doubt(`the server answered ${response.status}`);
    if (paused) return;
    const focused = document.activeElement;
    patch(main, fresh);
    // A row that has changed places is a new node.
    const href = focused?.isConnected ? null : focused?.getAttribute("href");
    [...main.querySelectorAll("a")].find((a) => a.getAttribute("href") === href)?.focus({ preventScroll: true });
    updated = new Date();
    say("");
  } catch {
    doubt("the server cannot be reached");
  } finally {
    clearTimeout(late);
  }
}

async function follow() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, everyMs));
    if (!paused && !document.hidden) await refresh();
  }
}

if (pause) {
  pause.hidden = false;
  pause.addEventListener("click", () => {
    paused = !paused;
    pause.textContent = paused ? "Resume updates" : "Pause updates";
    say(paused ? "Updates are paused." : "");
  });
  follow();
}

document.addEventListener("keydown", (event) => {
  const typing = event.target instanceof Element && event.target.matches("input, select");
  if (event.key === "/" && !typing && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    document.getElementById("q")?.focus();
  }
});
