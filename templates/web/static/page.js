// Keeps a table's page up to date, and sends forms without leaving it. All works without this too.

const $ = (selector, within = document) => within.querySelector(selector);
const pause = (ms) => new Promise((done) => setTimeout(done, ms));
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const RETRY = 3000, SETTLE = 500, SAY_HERE_EVERY = 60000, TYPING = 250;

let version = null; // of the page that is shown
let waiting = new AbortController();
let sending = false;

// Updating in place, so that a field keeps its words, its cursor and the phone's keyboard

const keyOf = (node) =>
  `${node.nodeName} ${["id", "name", "form"].map((name) => node.getAttribute?.(name))} ` +
  (node.type === "radio" || node.type === "submit" ? node.value : "");

function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.name === "once" || old.name === "luck" || old.nodeName === "OUTPUT") return;
  const hasNews = old.matches(".thread") && old.textContent !== fresh.textContent;
  if (old.nodeName === "DETAILS" && !hasNews) fresh.toggleAttribute("open", old.open);
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const unused = [...old.childNodes];
  const pairs = [...fresh.childNodes].map((child) => {
    const key = keyOf(child), at = unused.findIndex((each) => keyOf(each) === key);
    return [at < 0 ? null : unused.splice(at, 1)[0], child];
  });
  for (const gone of unused) gone.remove();
  pairs.forEach(([kept, child], at) => {
    if (old.childNodes[at] !== kept || !kept) old.insertBefore(kept ?? child, old.childNodes[at] ?? null);
    if (kept) morph(kept, child);
  });
}

function show(page, { keepAnswer = false } = {}) {
  const typed = [...document.querySelectorAll("textarea")].filter((box) => box.value !== box.defaultValue);
  const moment = $("#board")?.dataset.moment;
  if (keepAnswer) $("#answer", page).replaceWith($("#answer").cloneNode(true));
  document.title = page.title;
  morph(document.body, page.body);
  for (const box of typed) if (!box.isConnected && box.value.trim()) keep(box.value);
  if (moment && $("#board") && moment !== $("#board").dataset.moment) {
    // A finger on its way to the old buttons must not land on the new ones.
    $("#board").classList.add("fresh");
    setTimeout(() => $("#board")?.classList.remove("fresh"), SETTLE);
  }
  pointToTalk();
  chooseLuck();
}

function tell(...nodes) {
  const answer = make("div", { className: "answer" });
  answer.append(...nodes);
  $("#answer").append(answer);
  answer.scrollIntoView({ block: "nearest" });
}

const warning = (textContent) => make("p", { className: "warning", textContent });

function keep(words) {
  tell(warning("The table has moved on, and these words were not sent:"), make("blockquote", { textContent: words }));
}

// Talk that is out of sight is pointed to until it has been looked at, as it may not be mailed.

const placeOf = (thread) => `${location.pathname} ${thread.id}`;
const looking = new IntersectionObserver((sights) => {
  for (const { target } of sights.filter((sight) => sight.isIntersecting)) {
    localStorage[placeOf(target.closest(".thread"))] = target.closest(".thread").dataset.heard;
  }
  const [figure] = unread();
  $("#toast")?.remove();
  if (!figure) return;
  const textContent = `${$("figcaption", figure).textContent}: ${$("blockquote", figure).textContent}`;
  const onclick = () => (figure.closest("details").open = true) && figure.scrollIntoView({ block: "center" });
  document.body.append(make("button", { id: "toast", className: "main", textContent, onclick }));
});

const unread = () =>
  [...document.querySelectorAll(".thread:has(.heard)")]
    .filter((thread) => thread.dataset.heard !== localStorage[placeOf(thread)])
    .map((thread) => [...thread.querySelectorAll(".heard")].at(-1));

function pointToTalk() {
  looking.disconnect();
  for (const figure of unread()) looking.observe(figure);
}

// The luck must have a part that the server did not choose.
function chooseLuck() {
  for (const field of document.querySelectorAll("[name=luck]")) {
    if (field.value === field.defaultValue) field.value = crypto.getRandomValues(new BigUint64Array(1))[0].toString(16);
  }
}

// Following the table. The server answers when this reader's page has changed.

async function follow() {
  for (;;) {
    const { signal } = (waiting = new AbortController());
    if (sending || !$("[data-live]")) {
      await pause(TYPING);
      continue;
    }
    try {
      const headers = { "If-None-Match": version ?? '""', Prefer: "wait=50" };
      const response = await fetch(location.pathname + location.search, { headers, signal, cache: "no-store" });
      if (response.status === 200) {
        const page = parse(await response.text()), isFirst = !version;
        if (signal.aborted) continue;
        version = response.headers.get("ETag");
        show(page, { keepAnswer: true });
        if (isFirst) stir();
      } else if (response.status !== 304) await pause(RETRY);
    } catch {
      if (!signal.aborted) await pause(RETRY);
    }
  }
}

// Only a sign of life says that they have seen the page, so one that is left open costs no mail.
let said = { version: null, at: 0 };

function stir() {
  if (!version || document.hidden || sending || !$("[data-live]")) return;
  if (said.version === version && Date.now() - said.at < SAY_HERE_EVERY) return;
  said = { version, at: Date.now() };
  navigator.sendBeacon(`${location.pathname}/seen`, new URLSearchParams({ version }));
}

for (const sign of ["pointerdown", "keydown", "wheel"]) addEventListener(sign, stir, { passive: true });
document.addEventListener("visibilitychange", () => document.hidden || waiting.abort());

// Forms

const fieldsOf = (form, button) => {
  const fields = new URLSearchParams(new FormData(form));
  if (button?.name) fields.append(button.name, button.value);
  return fields;
};

addEventListener("submit", async (event) => {
  const form = event.target, action = form.getAttribute("action");
  if (!form.elements.shown) return;
  event.preventDefault();
  while (sending && !form.matches(".sending")) await pause(50);
  if (sending) return;
  const body = fieldsOf(form, event.submitter);
  sending = true;
  waiting.abort();
  form.classList.add("sending");
  try {
    if (form !== $("#name")) await saveName(action);
    const response = await fetch(action, { method: "POST", body });
    answered(form, body, response, parse(await response.text()));
  } catch {
    $("#answer").replaceChildren();
    tell(warning("The server did not answer. Please press again: nothing is done twice."));
  }
  form.classList.remove("sending");
  sending = false;
});

// People type their name and go straight on to the button that they came for.
async function saveName(action) {
  const form = $("#name");
  if (form?.elements["blank-name"].value.trim()) await fetch(action, { method: "POST", body: fieldsOf(form, $("button", form)) });
}

function answered(form, sent, response, page) {
  if ($("#trouble", page)) {
    $("#answer").replaceChildren();
    return tell(warning(`${$("h1", page).textContent}. What you typed is still here.`));
  }
  const isDone = response.ok && !$(".plan", page), path = $("main", page).dataset.path;
  if (isDone) clear(form, sent);
  if (isDone && form.matches(".plan") && $("#box")) $("#box").reset();
  // A form that was refused comes back with its words, which the reader has anyway.
  for (const box of page.querySelectorAll("[data-kept] textarea")) box.textContent = form.elements[box.name]?.defaultValue ?? "";
  if (!isDone && !$("[data-kept]", page) && !form.matches("#play")) form.reset();
  if (response.ok || response.status === 409) form.elements.once.value = $("[name=once]", page)?.value;
  const isElsewhere = path !== $("main").dataset.path;
  if (isElsewhere) history.pushState(null, "", path);
  version = response.redirected ? response.headers.get("ETag") : null;
  const isTalk = form.closest(".thread");
  show(page);
  if ($(".answer")) $("#answer").focus();
  else if (!isTalk) scrollTo(0, 0);
}

function clear(form, sent) {
  const box = form.elements.message ?? form.elements.words;
  const before = sent.get(box?.name), since = box?.value.startsWith(before) ? box.value.slice(before.length) : "";
  form.reset();
  if (since) box.value = since; // typed while the form was on its way
  form.closest(".complete")?.removeAttribute("open");
}

addEventListener("popstate", () => location.pathname === $("main").dataset.path && !$("#steps") || location.reload());

let typing;
addEventListener("input", ({ target }) => {
  if (!target.dataset.preview) return;
  clearTimeout(typing);
  const mine = (typing = setTimeout(async () => {
    const body = fieldsOf(target.form, $("[name=command]", target.form));
    const response = await fetch(target.dataset.preview, { method: "POST", body });
    const page = parse(await response.text());
    if (response.ok && mine === typing) $("output", target.form).replaceChildren(...page.body.childNodes);
  }, TYPING));
});

addEventListener("keydown", (event) => {
  const { key, target } = event, hasKeys = matchMedia("(pointer: fine)").matches;
  if (key === "Enter" && target.matches("[data-chat]") && hasKeys && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    target.form.requestSubmit($("button", target.form));
  }
  if (!event.altKey && !event.metaKey && $("#steps")) $({ ArrowLeft: "#back", ArrowRight: "#next" }[key] ?? "#none")?.click();
});

// Stepping through a replay

addEventListener("click", async (event) => {
  const link = event.target.closest("[data-step][href]");
  if (!link) return;
  event.preventDefault();
  const { href } = link, response = await fetch(href);
  history.replaceState(null, "", href);
  show(parse(await response.text()));
});

chooseLuck();
pointToTalk();
follow();
