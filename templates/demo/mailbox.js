// The demo's mail program. Words from a mail reach this page only as textContent.

const POLL_MS = 300;
const GONE = "The demo has stopped. Run it again to go on.";
const $ = (id) => document.getElementById(id);
const site = await (await fetch("/site")).json();
const OPTIONS = { plots: "cards=6", messenger: `languages=${site.languages}` };

const mails = [];
const read = new Set();
let owner = site.players[0];
let shown = null; // the mail being read
let tapped = null; // the mailto: link that filled the composer
let format = "html";

const nameOf = (address) => address[0].toUpperCase() + address.split("@")[0].slice(1);
const inboxOf = (address) => mails.filter((mail) => mail.to === address).reverse();
const tell = (words) => ($("status").textContent = words);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function tab(current, onclick, ...children) {
  return element("button", { onclick, ariaCurrent: String(current) }, ...children);
}

function drawLists() {
  const addresses = new Set([...site.players, ...mails.map((mail) => mail.to)]);
  $("mailboxes").replaceChildren(...[...addresses].map(mailboxTab));
  $("inbox").replaceChildren(...inboxOf(owner).map(inboxEntry));
  $("owner").textContent = owner;
}

function mailboxTab(address) {
  const [newest] = inboxOf(address);
  const button = tab(address === owner, () => show(newest ?? null, address), nameOf(address));
  button.title = address;
  button.classList.toggle("unread", Boolean(newest) && !read.has(newest));
  return button;
}

function inboxEntry(mail) {
  const entry = tab(
    mail === shown,
    () => show(mail),
    element("b", {}, mail.subject),
    element("span", { className: `kind ${mail.kind}` }, mail.kind),
    element("small", {}, mail.preview),
  );
  entry.classList.toggle("unread", !read.has(mail));
  return entry;
}

function drawPart(part) {
  const formats = { ...(shown.html && { html: "HTML" }), text: "Text", source: "Source" };
  if (part in formats && shown.html) format = part;
  const names = [...Object.keys(formats), ...shown.attachments];
  $("parts").replaceChildren(
    ...names.map((name) => tab(name === part, () => drawPart(name), formats[name] ?? `📎 ${name}`)),
  );
  // A new frame each time, so that the browser's history is not filled with mails.
  const frame = element("iframe", { title: "The mail" });
  frame.sandbox = "allow-top-navigation-by-user-activation";
  frame.src = `/mails/${shown.number}/${encodeURIComponent(part)}`;
  $("sheet").replaceChildren(frame);
}

function show(mail, address = mail.to) {
  [shown, owner] = [mail, address];
  history.replaceState(null, "", mail ? `#mail=${mail.number}` : "#");
  $("welcome").hidden = Boolean(mail);
  $("reader").hidden = !mail;
  if (mail) {
    read.add(mail);
    $("subject").textContent = mail.subject;
    drawPart(mail.html ? format : "text");
  }
  compose(null);
  drawLists();
}

function compose(link) {
  tapped = link;
  const text = $("text");
  text.value = link ? (new URL(link).searchParams.get("body") ?? "") : "";
  text.placeholder = shown ? "Tap a move above, or type it here" : "HELP";
  $("addressee").textContent = shown
    ? `Reply as ${nameOf(owner)}`
    : `Write to ${site.server} as ${nameOf(owner)}`;
  tell(link ? "Enter sends it. Shift+Enter starts a new line." : "");
  if (link) text.focus();
}

async function send(draft) {
  tell("Sending…");
  try {
    const body = JSON.stringify({ sender: owner, ...draft });
    const response = await fetch("/mails", { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
  } catch (error) {
    $("text").value = draft.text;
    tell(error instanceof TypeError ? GONE : error.message);
  }
}

function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const mail = mails[wanted.get("mail")];
  if (!mail) return;
  if (mail !== shown) show(mail);
  history.replaceState(null, "", `#mail=${mail.number}`);
  if (wanted.get("tap")?.startsWith("mailto:")) compose(wanted.get("tap"));
}

async function fetchNews() {
  const news = await (await fetch(`/mails/since/${mails.length}`)).json();
  mails.push(...news);
  return news;
}

async function poll() {
  let news;
  try {
    news = await fetchNews();
  } catch {
    return tell(GONE);
  }
  const newest = news.findLast((mail) => mail.to === owner);
  if (newest && !$("text").value) show(newest);
  else if (news.length) drawLists();
  setTimeout(poll, POLL_MS);
}

for (const button of document.querySelectorAll("[data-new]")) {
  button.onclick = () => {
    const game = button.dataset.new;
    const guests = site.players.filter((address) => address !== owner).slice(0, 2);
    const others = "bots" in button.dataset ? "bots=2" : `WITH ${guests.join(", ")}`;
    compose(null);
    send({ text: `NEW ${game} ${others} ${OPTIONS[game]}` });
  };
}
$("home").onclick = () => show(null, owner);
$("composer").onsubmit = (event) => {
  event.preventDefault();
  const draft = { text: $("text").value, answers: shown?.number, link: tapped };
  compose(null);
  send(draft);
};
$("text").onkeydown = (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    $("composer").requestSubmit();
  }
};
$("untranslated").hidden = site.languages !== "none";
window.onhashchange = followAddress;

await fetchNews();
followAddress();
if (!shown) show(null, owner);
poll();
