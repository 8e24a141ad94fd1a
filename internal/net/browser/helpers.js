({
  loaded: () => document.readyState === "complete",

  matches: selector => document.querySelector(selector) !== null,

  address: () => location.href,

  // Lists the elements under root in order, with those of open shadow trees and srcdoc frames.
  elements(root, found = []) {
    for (const e of root.querySelectorAll("*")) {
      found.push(e);
      const inner = e.shadowRoot ?? this.inlineDocument(e);
      if (inner) this.elements(inner, found);
    }
    return found;
  },

  // Returns the document of a srcdoc frame, unless it is sandboxed or has gone elsewhere.
  inlineDocument: e => e.localName === "iframe" && e.contentDocument?.URL === "about:srcdoc" ? e.contentDocument : null,

  // Listeners and observers run with a frame.
  frames: () => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done))),

  // Brings into view what the last call did not know of, and ends at the end of the
  // page and its panes. It returns how much there is. What is added meanwhile is left
  // for the next call, so an endless feed cannot keep it going. All calls together
  // pause for up to patience milliseconds.
  async scroll(patience) {
    const state = globalThis.scrolling ??= {known: new WeakSet(), patience: Number(patience)};
    const all = this.elements(document);
    const firstNew = all.findIndex(e => !state.known.has(e));
    for (const e of all) state.known.add(e);
    const panes = all.filter(e => e.scrollHeight > e.clientHeight && /auto|scroll/.test(getComputedStyle(e).overflowY));
    const unfinished = new Set([...panes, document.scrollingElement ?? document.documentElement]);

    // Old elements that follow new ones count too: a feed keeps one marker at its end.
    await this.showEach(firstNew < 0 ? [] : all.slice(firstNew), state, () => {
      for (const pane of unfinished) {
        if (pane.scrollTop > 0 && pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 1) unfinished.delete(pane);
      }
    });
    for (const pane of unfinished) pane.scrollTo({top: pane.scrollHeight, behavior: "instant"});
    // A page that is too short to move would not hear of it.
    if (scrollY === 0) document.dispatchEvent(new Event("scroll", {bubbles: true}));
    await this.frames();
    return this.elements(document).length;
  },

  // Scrolls until each element has been in view, and calls moved after each step.
  async showEach(elements, state, moved) {
    const rest = 250;
    const unseen = new Set(elements.filter(e => e.getClientRects().length > 0));
    let vacancy = false;
    const note = entries => {
      for (const {target, isIntersecting, intersectionRect: shown, boundingClientRect: whole} of entries) {
        if (!isIntersecting) continue;
        vacancy ||= this.isVacant(target);
        if (shown.height >= whole.height - 1 && shown.width >= Math.min(whole.width, innerWidth) / 2) {
          unseen.delete(target);
          observer.unobserve(target);
        }
      }
    };
    const observer = new IntersectionObserver(note, {threshold: [0, 0.5, 1]});
    for (const e of unseen) observer.observe(e);
    await this.frames();
    for (const e of unseen) {
      if (!this.moveTo(e)) continue;
      moved();
      await this.frames();
      note(observer.takeRecords()); // on a busy machine, frames can overtake the observer's callback
      if (vacancy && state.patience >= rest) {
        state.patience -= rest;
        await new Promise(done => setTimeout(done, rest));
      }
      vacancy = false;
    }
    observer.disconnect();
  },

  // Scrolls to an element, and reports whether that moved it.
  moveTo(e) {
    for (let box = e.parentElement; box; box = box.parentElement) {
      const isFolded = box.clientHeight === 0 && /hidden|clip/.test(getComputedStyle(box).overflowY);
      if (isFolded && !box.matches("html, body")) return false;
    }
    const place = () => [e, e.ownerDocument.defaultView?.frameElement ?? e].map(box => box.getBoundingClientRect()).map(r => [r.x, r.y]).join();
    const before = place();
    e.scrollIntoView({block: e.getBoundingClientRect().height > innerHeight ? "start" : "center", inline: "nearest", behavior: "instant"});
    return place() !== before;
  },

  // Reports whether an element looks like the place for a part that is yet to load.
  isVacant: e => /^(div|section|article|aside|li|.*-.*)$/.test(e.localName) && e.childElementCount <= 1 &&
    /^[^\p{L}\p{N}]*($|loading|please wait|(正在)?加载)/iu.test(e.textContent) && !e.querySelector("img, svg, input"),

  // Returns the document as it is shown, with open shadow trees in their hosts'
  // places and each srcdoc brought up to date, in a form whose links lead where they
  // did when it is read as the page at url. html is empty if it would be longer than limit.
  snapshot(url, limit) {
    const inert = document.implementation.createHTMLDocument("");
    const copy = node => {
      const twin = inert.importNode(node, node.localName === "template");
      if (node.localName === "template") return twin;
      // The query of a link is written in the page's own encoding.
      if (typeof node.href === "string" && document.characterSet !== "UTF-8" && /\?.*[^\0-~]/.test(node.getAttribute("href"))) {
        twin.setAttribute("href", node.href);
      }
      const framed = this.inlineDocument(node)?.documentElement;
      if (framed) twin.setAttribute("srcdoc", copy(framed).outerHTML);
      const slotted = node.localName === "slot" ? node.assignedNodes?.() ?? [] : [];
      for (const child of slotted.length > 0 ? slotted : this.withoutRead(node.shadowRoot ?? node)) {
        if (child.localName !== "noscript") twin.appendChild(copy(child));
      }
      return twin;
    };
    const root = document.documentElement ? copy(document.documentElement) : inert.documentElement;
    if (document.baseURI.split("#")[0] !== url.split("#")[0]) {
      const base = root.querySelector("base[href]") ?? inert.createElement("base");
      base.setAttribute("href", document.baseURI);
      if (!base.parentNode) (root.querySelector("head") ?? root).prepend(base);
    }
    const html = (document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "") + root.outerHTML;
    return {url: location.href, html: html.length > Number(limit) ? "" : html};
  },

  // Returns a node's children. Where a click has added to a long list, it leaves out the
  // middle of what was there before, so that each page of "load more" has a bounded size.
  withoutRead(node) {
    const long = 200, kept = 10;
    const before = globalThis.beforeClick;
    const old = before && node.childElementCount > long ? [...node.children].filter(e => before.shown.get(e) === e.textContent) : [];
    if (old.length <= long || old.length === node.childElementCount) return node.childNodes;
    const left = new Set(old.slice(kept, -kept));
    return [...node.childNodes].filter(child => !left.has(child));
  },

  // Notes how the page stands, and presses the control that leads on.
  turn(key) {
    const lists = [...document.querySelectorAll("*")].filter(e => e.childElementCount > 100);
    const shown = new WeakMap(lists.flatMap(list => [...list.children].map(e => [e, e.textContent])));
    globalThis.beforeClick = {shown, text: document.body.innerText};
    return this.click(key);
  },

  // Reports whether the page has changed since the last turn. A new document has.
  hasTurned: () => globalThis.beforeClick?.text !== document.body?.innerText,

  // Reports whether the page has stopped saying that it is loading.
  isIdle: () => !/^\W*(loading|please wait|正在加载|(数据|努力)?加载中)[^\n]{0,12}$/im.test(document.body?.innerText ?? ""),

  // Reports whether the control that leads on is there, and not disabled.
  leadsOn(key) {
    const control = this.control(key);
    if (!control || getComputedStyle(control).visibility === "hidden") return false;
    const isOff = e => e?.matches("[disabled], [aria-disabled=true]") || /disab|inactive/i.test(e?.getAttribute("class"));
    return !isOff(control) && !isOff(control.closest("li")) && !/no more|没有更多|已全部|到底了/i.test(control.textContent);
  },

  // Leaves what the next page in this tab would find.
  forget() {
    try { sessionStorage.clear(); } catch {}
    return true;
  },

  // Finds a control that can be used: by its name, by a selector, or else by its words.
  control(key) {
    let found = [...document.getElementsByName(key)].filter(e => e.matches("input, select, textarea, button"));
    try { found = found.length > 0 ? found : [...document.querySelectorAll(key)]; } catch {}
    if (found.length === 0) found = [...document.querySelectorAll("a, button, input")].filter(e => (e.textContent || e.value)?.trim() === key);
    return found.find(e => !e.disabled && e.getClientRects().length > 0) ?? found.find(e => e.type === "hidden");
  },

  // Returns "type" if the field now has the focus and waits for keys, "set" if it
  // has taken the value, and "" if there is no such field or choice.
  fill(key, value) {
    const field = this.control(key);
    if (!field) return "";
    if (field.type === "radio") {
      const choice = [...document.getElementsByName(field.name)].find(e => e.value === value);
      choice?.click();
      return choice ? "set" : "";
    }
    if (field.type === "checkbox") {
      if (field.checked === /^(|0|false|off|no)$/i.test(value)) field.click();
      return "set";
    }
    if (field.type === "hidden" || field.localName === "select") {
      field.value = [...field.options ?? []].find(o => o.value === value || o.text === value)?.value ?? value;
      for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, {bubbles: true}));
      return "set";
    }
    field.focus();
    field.select?.();
    return "type";
  },

  click(key) {
    const button = this.control(key);
    button?.focus();
    button?.click();
    return button !== undefined;
  },
})
