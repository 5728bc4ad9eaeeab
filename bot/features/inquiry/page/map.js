"use strict";
// Every text from the data is set with textContent, so none of it can become markup.
const byId = (id) => document.getElementById(id);
const { nodes, labels } = JSON.parse(byId("data").textContent);
const [view, tree, detail, search] = ["view", "tree", "detail", "search"].map(byId);
const OPEN_AT_FIRST = 40, NARROW = 600, MARGIN = 12, PAN_STEP = 80, ZOOM_STEP = 1.25, DRAG_THRESHOLD = 5;
const camera = { x: MARGIN, y: MARGIN, scale: 1 };
const nodeOf = new Map();
let selected, matches = [], matchAt = 0;

function add(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function addLink(parent, text, href) {
  Object.assign(add(parent, "a", "", text), { href, target: "_blank", rel: "noreferrer" });
}

const normal = (text) => text.normalize("NFKC").toLowerCase();

function* ancestors(node) {
  while ((node = node.above)) yield node;
}

function build() {
  for (const node of nodes) {
    const above = (node.above = nodes[node.parent - 1]);
    if (above && !above.list) {
      above.list = Object.assign(add(above.item, "ul"), { role: "group" });
      above.box.prepend((above.toggle = add(above.box, "span", "toggle")));
    }
    node.below = 0;
    for (const each of ancestors(node)) each.below += 1;
    node.item = add(above ? above.list : tree, "li");
    Object.assign(node.item, { role: "treeitem", tabIndex: -1, ariaLabel: `${node.caption} ${node.title}` });
    node.box = add(node.item, "div", "box");
    node.box.style.setProperty("--kind", node.colour);
    add(node.box, "span", "caption", node.caption);
    add(node.box, "span", "", node.title);
    node.words = normal([node.caption, node.title, ...node.lines.map((line) => line[1])].join("\n"));
    nodeOf.set(node.item, node);
  }
}

function setOpen(node, open) {
  if (!node.list) return;
  node.list.hidden = !open;
  node.item.ariaExpanded = open;
  node.toggle.textContent = open ? "−" : `+${node.below}`;
}

function foldAll(open) {
  for (const node of nodes) setOpen(node, open || !node.above);
  if (selected) select([selected, ...ancestors(selected)].find(isVisible), false);
}

const isVisible = (node) => [...ancestors(node)].every((each) => !each.list.hidden);

function toggle(node) {
  const before = node.box.getBoundingClientRect();
  setOpen(node, node.list?.hidden);
  pan(0, before.top - node.box.getBoundingClientRect().top);
}

function select(node, focus = true) {
  if (selected) Object.assign(selected.item, { tabIndex: -1, ariaSelected: null });
  Object.assign((selected = node).item, { tabIndex: 0, ariaSelected: true });
  for (const each of ancestors(node)) setOpen(each, true);
  if (focus) node.item.focus({ preventScroll: true });
  detail.replaceChildren();
  detail.style.setProperty("--kind", node.colour);
  add(detail, "span", "caption", node.caption);
  add(detail, "h2", "", node.title);
  for (const [style, text, url] of node.lines) {
    const line = add(detail, "p", style, url ? "" : text);
    if (url) addLink(line, text, url);
  }
  if (node.link) addLink(add(detail, "p"), labels.discord, node.link);
  detail.scrollTop = 0;
  bringIntoView(node);
}

function pan(dx, dy) {
  camera.x += dx;
  camera.y += dy;
  tree.style.transform = `translate(${camera.x}px, ${camera.y}px) scale(${camera.scale})`;
}

function zoom(factor, clientX, clientY) {
  const frame = view.getBoundingClientRect();
  const x = clientX === undefined ? frame.width / 2 : clientX - frame.left;
  const y = clientY === undefined ? frame.height / 2 : clientY - frame.top;
  const change = Math.min(3, Math.max(0.005, camera.scale * factor)) / camera.scale;
  camera.scale *= change;
  pan((x - camera.x) * (1 - change), (y - camera.y) * (1 - change));
}

function fit() {
  const [width, height] = [view.clientWidth - 2 * MARGIN, view.clientHeight - 2 * MARGIN];
  camera.scale = Math.min(1, width / tree.offsetWidth, height / tree.offsetHeight);
  camera.x = MARGIN + (width - tree.offsetWidth * camera.scale) / 2;
  camera.y = MARGIN + (height - tree.offsetHeight * camera.scale) / 2;
  pan(0, 0);
}

function bringIntoView(node) {
  const box = node.box.getBoundingClientRect(), frame = view.getBoundingClientRect();
  const isInside = box.top >= frame.top && box.bottom <= frame.bottom;
  pan(
    Math.max(0, frame.left + MARGIN - box.left) + Math.min(0, frame.right - MARGIN - box.right),
    isInside ? 0 : (frame.top + frame.bottom - box.top - box.bottom) / 2,
  );
}

function showMatch(step) {
  matchAt = (matchAt + step + matches.length) % matches.length || 0;
  const none = search.value.trim() ? labels.no_match : "";
  byId("count").textContent = matches.length ? `${matchAt + 1} / ${matches.length}` : none;
  if (!matches.length) return;
  if (camera.scale < 0.7) zoom(1 / camera.scale);
  select(matches[matchAt], false);
}

search.oninput = () => {
  const wanted = normal(search.value.trim());
  matches = nodes.filter((node) => node.item.classList.toggle("match", !!wanted && node.words.includes(wanted)));
  showMatch((matchAt = 0));
};
search.onkeydown = (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter") showMatch(event.shiftKey ? -1 : 1);
  if (event.key === "Escape" && selected) select(selected);
};

tree.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const visible = [...tree.querySelectorAll("li")].map((item) => nodeOf.get(item)).filter(isVisible);
  const at = visible.indexOf(selected), isOpen = selected.list && !selected.list.hidden;
  const go = (node) => node && select(node);
  const pans = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
  const action = event.shiftKey && pans[event.key] ? () => pan(...pans[event.key].map((n) => n * PAN_STEP)) : {
    ArrowDown: () => go(visible[at + 1]),
    ArrowUp: () => go(visible[at - 1]),
    ArrowRight: () => (isOpen ? go(visible[at + 1]) : toggle(selected)),
    ArrowLeft: () => (isOpen ? toggle(selected) : go(selected.above)),
    Home: () => go(visible[0]),
    End: () => go(visible.at(-1)),
    " ": () => toggle(selected),
    Enter: () => detail.focus(),
  }[event.key];
  if (action) event.preventDefault(), action();
};
document.onkeydown = (event) => {
  if (event.target === search || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = {
    "/": () => search.select(),
    "+": () => zoom(ZOOM_STEP),
    "=": () => zoom(ZOOM_STEP),
    "-": () => zoom(1 / ZOOM_STEP),
    0: fit,
    Escape: () => selected && select(selected),
  }[event.key];
  if (action) event.preventDefault(), action();
};

const pointers = new Map();
let dragged = 0;
view.onpointerdown = (event) => {
  dragged = pointers.size ? Infinity : 0;
  pointers.set(event.pointerId, event);
};
window.onpointermove = (event) => {
  const last = pointers.get(event.pointerId);
  if (!last) return;
  const other = [...pointers.values()].find((each) => each !== last);
  const reach = (from) => Math.hypot(from.clientX - other.clientX, from.clientY - other.clientY) || 1;
  const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
  if (other) zoom(reach(event) / reach(last), other.clientX, other.clientY);
  else pan(dx, dy);
  dragged += Math.hypot(dx, dy);
  pointers.set(event.pointerId, event);
};
window.onpointerup = window.onpointercancel = (event) => pointers.delete(event.pointerId);
view.onclick = (event) => {
  const node = nodeOf.get(event.target.closest(".box")?.parentElement);
  if (!node || dragged > DRAG_THRESHOLD) return;
  if (event.target === node.toggle) toggle(node);
  select(node);
};
view.addEventListener("wheel", (event) => {
  event.preventDefault();
  if (event.ctrlKey || event.metaKey) zoom(Math.exp(-event.deltaY / 300), event.clientX, event.clientY);
  else pan(-event.deltaX, -event.deltaY);
}, { passive: false });

byId("in").onclick = () => zoom(ZOOM_STEP);
byId("out").onclick = () => zoom(1 / ZOOM_STEP);
byId("fit").onclick = fit;
byId("unfold").onclick = () => foldAll(true);
byId("fold").onclick = () => foldAll(false);
byId("theme").onclick = () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};

build();
foldAll(nodes.length <= OPEN_AT_FIRST && view.clientWidth > NARROW);
if (nodes.length) {
  pan(0, view.clientHeight / 2 - MARGIN - nodes[0].item.offsetHeight / 2);
  select(nodes[0], false);
}
