// The demo's mail program. Words from a mail reach this page only as textContent.

const POLL_MS = 300;
const GONE = "The demo has stopped. Run it again to go on.";
const $ = (id) => document.getElementById(id);
const site = await (await fetch("/site")).json();
const OPTIONS = { plots: "cards=6", messenger: `style=intrigue languages=${site.languages}` };

const mails = [];
let threads = []; // each a list of one mailbox's mails, oldest first; the latest comes first
let owner = site.players[0];
let shown = null; // the mail being read
let format = "html";

// What outlasts a reload. It goes by Message-ID, as the next demo may have this port.
const recall = (key) => JSON.parse(sessionStorage.getItem(key));
const keep = (key, value) => sessionStorage.setItem(key, JSON.stringify(value));
const isRead = (mail) => recall(`read ${mail.id}`);
const draftKey = (mail) => `draft ${mail?.id ?? owner}`;
const draftOf = (mail) => recall(draftKey(mail)); // its text, and the mailto: link that began it

const nameOf = (address) => address[0].toUpperCase() + address.split("@")[0].slice(1);
const threadsOf = (address) => threads.filter(([first]) => first.to === address);
const hasNews = (thread) => !isRead(thread.at(-1));
const tell = (words) => ($("status").textContent = words);

// Mails are of one thread if their headers have a Message-ID in common.
function file(mail) {
  const ids = new Set([mail.id, ...mail.ancestors]);
  const isKin = (other) => ids.has(other.id) || other.ancestors.some((id) => ids.has(id));
  const joined = threadsOf(mail.to).filter((thread) => thread.some(isKin));
  const thread = [...joined.flat(), mail].sort((a, b) => a.number - b.number);
  threads = [thread, ...threads.filter((other) => !joined.includes(other))];
  mails.push(mail);
}

// The mail to open: news first, and then a reply that was begun.
function resumed(thread) {
  return (!hasNews(thread) && thread.findLast(draftOf)) || thread.at(-1);
}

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
  $("inbox").replaceChildren(...threadsOf(owner).map(inboxEntry));
  $("thread").replaceChildren(...(threads.find((t) => t.includes(shown)) ?? []).map(threadEntry));
  $("owner").textContent = owner;
}

function mailboxTab(address) {
  const own = threadsOf(address);
  const open = () => show(own.length ? resumed(own.find(hasNews) ?? own[0]) : null, address);
  const button = tab(address === owner, open, nameOf(address));
  button.title = address;
  button.classList.toggle("unread", own.some(hasNews));
  return button;
}

function inboxEntry(thread) {
  const newest = thread.at(-1);
  const senders = [...new Set(thread.map((mail) => mail.from))].join(", ");
  const count = element("span", { className: "count" }, thread.length > 1 ? thread.length : "");
  const marks = thread.some(draftOf) ? [element("span", { className: "draft" }, "Draft")] : [];
  const entry = tab(
    thread.includes(shown),
    () => show(resumed(thread)),
    element("b", {}, element("bdi", { className: "senders" }, senders), count),
    element("span", { className: `kind ${newest.kind}` }, newest.kind),
    element("span", { className: "subject" }, newest.subject),
    element("small", {}, ...marks, element("bdi", {}, newest.preview)),
  );
  entry.classList.toggle("unread", hasNews(thread));
  return entry;
}

function threadEntry(mail, index, thread) {
  const mark = draftOf(mail) ? " (draft)" : isRead(mail) ? "" : " (unread)";
  const label = `${index + 1} of ${thread.length}${mark}, from ${mail.from}: ${mail.preview}`;
  const short = label.replace(/^(.{75}).+/u, "$1…");
  return element("option", { value: mail.number, selected: mail === shown }, short);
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
  frame.sandbox = "allow-top-navigation-by-user-activation allow-popups allow-popups-to-escape-sandbox";
  frame.src = `/mails/${shown.number}/${encodeURIComponent(part)}`;
  $("sheet").replaceChildren(frame);
}

function show(mail, address = mail.to) {
  [shown, owner] = [mail, address];
  const place = mail ? { mail: mail.number } : { mailbox: owner };
  history.replaceState(null, "", `#${new URLSearchParams(place)}`);
  $("welcome").hidden = Boolean(mail);
  $("reader").hidden = !mail;
  if (mail) {
    keep(`read ${mail.id}`, true);
    $("subject").textContent = mail.subject;
    drawPart(mail.html ? format : "text");
  }
  tell("");
  drawComposer();
  drawLists();
  $("inbox").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

function drawComposer() {
  $("text").value = draftOf(shown)?.text ?? "";
  $("text").placeholder = shown ? "Tap a button above, or type your reply" : "HELP";
  $("addressee").textContent = shown
    ? `Reply as ${nameOf(owner)}`
    : `Write to ${site.server} as ${nameOf(owner)}`;
}

function saveDraft(draft, key = draftKey(shown)) {
  keep(key, draft?.text ? draft : null);
  drawLists();
}

function tap(link) {
  saveDraft({ text: new URL(link).searchParams.get("body"), link });
  drawComposer();
  tell("Enter sends it. Shift+Enter starts a new line.");
  $("text").focus();
}

async function send(draft) {
  const key = draftKey(shown);
  tell("Sending…");
  try {
    const body = JSON.stringify({ sender: owner, answers: shown?.number, ...draft });
    const response = await fetch("/mails", { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
    if (key === draftKey(shown)) tell("Sent.");
  } catch (error) {
    saveDraft(draft, key);
    drawComposer();
    tell(error instanceof TypeError ? GONE : error.message);
  }
}

function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const mail = mails[wanted.get("mail")];
  if (!mail) {
    const address = wanted.get("mailbox");
    return show(null, site.players.includes(address) || threadsOf(address).length ? address : owner);
  }
  if (mail !== shown) show(mail);
  history.replaceState(null, "", `#mail=${mail.number}`);
  if (wanted.get("tap")?.startsWith("mailto:")) tap(wanted.get("tap"));
}

async function fetchNews() {
  const news = await (await fetch(`/mails/since/${mails.length}`)).json();
  news.forEach(file);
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
    send({ text: `NEW ${game} ${others} ${OPTIONS[game]}` });
  };
}
$("home").onclick = () => show(null, owner);
$("composer").onsubmit = (event) => {
  event.preventDefault();
  const draft = { ...draftOf(shown), text: $("text").value };
  saveDraft(null);
  drawComposer();
  send(draft);
};
$("thread").onchange = () => show(mails[$("thread").value]);
$("text").oninput = () => saveDraft({ ...draftOf(shown), text: $("text").value });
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
poll();
