(() => {
  const byId = (id) => document.getElementById(id);
  const byTestId = (id) => document.querySelector(`[data-testid="${id}"]`);
  const page = JSON.parse(byId("page").textContent);
  const words = page.words;
  const opened = new URLSearchParams(location.search);
  const myAnswers = `/projects/${page.project}/?answers=1`;
  // A later workspace may have the same address, and the same numbers for other items.
  const UNSENT = `unsent-${page.server}-${page.project}`;
  const PATIENCE_MS = 30000;
  const RETRY_MS = 2000;
  const NOTICE_MS = 1500;
  document.documentElement.lang = page.language;
  document.documentElement.dataset.direction = page.direction;

  const digits = (value) => String(value).replace(/\d/g, (digit) => [...page.digits][digit]);
  const filled = (sentence, values) => sentence.replace(/\{(\w+)\}/g, (_, name) => digits(values[name]));

  const asReply = (content, options) => new Response(JSON.stringify(content), options);

  let noticeTimer;
  function notify(text, duration) {
    clearTimeout(noticeTimer);
    byId("notice").textContent = text;
    if (duration) noticeTimer = setTimeout(() => notify(""), duration);
  }

  function tell(text, button) {
    const dialog = byId("message");
    dialog.querySelector("article").textContent = text;
    dialog.querySelector("button").textContent = button;
    notify("");
    if (!dialog.open) dialog.showModal();
    return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  }

  // The promise never settles, so that the editor shows no error of its own.
  function leave(address) {
    location.replace(address);
    return new Promise(() => {});
  }

  const send = window.fetch.bind(window);
  async function sendUntilAnswered(address, options) {
    for (let attempt = 0; ; attempt++) {
      const stop = new AbortController();
      const timer = setTimeout(() => stop.abort(), PATIENCE_MS * 2 ** Math.min(attempt, 2));
      try {
        const reply = await send(address, { ...options, signal: stop.signal });
        // The line may also drop in the middle of a reply. A proxy answers 502 to 504 for a stopped server.
        await reply.clone().arrayBuffer();
        if (reply.status < 502) {
          if (attempt) notify("");
          return reply;
        }
      } catch {
      } finally {
        clearTimeout(timer);
      }
      notify(words.offline);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  async function accepted(address, options, onAnswered = () => {}) {
    const reply = await sendUntilAnswered(address, options);
    if (reply.status === 401) {
      await tell(words.logged_out, words.log_in);
      return leave(`/user/login/?next=${encodeURIComponent(location.pathname + "?labeling=1")}`);
    }
    onAnswered();
    if (reply.ok) return reply;
    if (reply.status === 404 && address.includes("next_task")) return leave(myAnswers);
    const { code } = await reply.json().catch(() => ({}));
    await tell(words[code] ?? words.failed, words.ok);
    return leave(code === "not_yours" ? "/projects/" : myAnswers);
  }

  // An answer stays in the browser until the server has it, through a reload or a new login too.
  async function save({ address, method, body }, headers = {}) {
    localStorage.setItem(UNSENT, JSON.stringify({ address, method, body }));
    const options = { method, body, headers: { "Content-Type": "application/json", ...headers } };
    const reply = await accepted(address, options, () => localStorage.removeItem(UNSENT));
    const solution = reply.headers.get("X-Curate-Solution");
    if (JSON.parse(body).was_cancelled) notify(words.skipped, NOTICE_MS);
    else if (solution) await tell(JSON.parse(solution), words.next);
    else if (page.kind !== "adjudication") notify(words.saved, NOTICE_MS);
    else notify(filled(words.ruling_saved, { command: "curate annotate sync" }), 2 * NOTICE_MS);
    return reply;
  }

  function showProgress(reply) {
    const progress = JSON.parse(reply.headers.get("X-Curate-Progress"));
    if (progress) {
      byId("position").textContent = filled(words.position, progress);
      byId("left").textContent = filled(words.left, progress);
      if (byId("notice").textContent === words.loading) notify("");
    }
    return reply;
  }

  const unsent = JSON.parse(localStorage.getItem(UNSENT));
  const caughtUp = unsent ? save(unsent) : Promise.resolve();
  let following;
  window.fetch = async (target, options = {}) => {
    const address = String(target);
    if (!address.includes("/api/")) return send(target, options);
    // Labelling needs none of these, and on a slow line each would hold up the item.
    if (address.includes("/api/ml")) return asReply([]);
    if (address.includes("/api/label_links")) return asReply({ results: [] });
    if (/\/api\/tasks\/?\?/.test(address)) return asReply({ tasks: [], total: 0 });
    await caughtUp;
    if (following && address.includes("next_task")) {
      const reply = following;
      following = undefined;
      return showProgress(reply);
    }
    const method = (options.method ?? "GET").toUpperCase();
    if (!(["POST", "PATCH"].includes(method) && /\/annotations(\/\d+)?\/?(\?|$)/.test(address))) {
      return showProgress(await accepted(address, options));
    }
    // With its unique id, an answer whose reply was lost would be refused when it is sent again.
    const { unique_id, ...answer } = JSON.parse(options.body);
    const withNext = method === "POST" ? { "X-Curate-With-Next": "1" } : {};
    const reply = await save({ address, method, body: JSON.stringify(answer) }, withNext);
    const { following: task } = await reply.clone().json();
    const headers = { "X-Curate-Progress": reply.headers.get("X-Curate-Progress") };
    following = task && asReply(task, { headers });
    return method === "PATCH" && opened.has("item") ? leave(myAnswers) : reply;
  };

  let manager;
  Object.defineProperty(window, "dataManager", {
    get: () => manager,
    set(value) {
      manager = value;
      manager.polling = false;
      if (opened.has("item")) manager.on("labelStudioLoad", openChosenItem);
    },
  });

  function openChosenItem() {
    const editor = manager.lsf;
    editor.loadTask = () => {
      delete editor.loadTask;
      return editor.loadTask(Number(opened.get("item")), opened.get("answer"), true);
    };
  }

  const BUTTONS = {
    "bottombar-submit-button": words.submit,
    "bottombar-update-button": words.update,
    "bottombar-skip-button": words.skip,
    "bottombar-unskip-button": words.unskip,
    "prev-task": words.back,
    "next-task": words.next,
  };
  function reword(button, text) {
    if (!button || button.dataset.words === text) return;
    button.dataset.words = text;
    button.setAttribute("aria-label", text);
    const texts = document.createTreeWalker(button, NodeFilter.SHOW_TEXT);
    if (texts.nextNode()) texts.currentNode.data = text;
    else button.append(text);
  }
  new MutationObserver(() => {
    for (const [id, text] of Object.entries(BUTTONS)) reword(byTestId(id), text);
    for (const button of document.querySelectorAll(".ant-modal button")) reword(button, words.ok);
    // On the newest item the editor's "next" would postpone it, which no round allows.
    byTestId("next-task")?.toggleAttribute("data-leads-on", Boolean(manager?.lsf?.lsf?.canGoNextTask));
  }).observe(document.body, { childList: true, subtree: true });

  function afterChoosing() {
    setTimeout(() => {
      const box = document.querySelector(".asking textarea");
      const answer = manager.lsf.currentAnnotation?.names.get("answer")?.selectedValues()[0];
      if (page.task === "claim" && answer === "edit") box?.focus();
      else if (page.task === "claim" && answer) document.querySelector('.lsf-controls [name="submit"]')?.click();
      else if (answer) document.querySelector(".asking").scrollIntoView({ block: "nearest" });
    }, 50);
  }
  document.addEventListener("click", ({ target }) => target.matches(".asking input") && afterChoosing(), true);
  document.addEventListener(
    "keydown",
    (event) => {
      if (document.querySelector("dialog[open]")) event.stopPropagation();
      else if (/^(Digit|Numpad)[1-9]$/.test(event.code) && !event.target.matches("textarea")) afterChoosing();
    },
    true,
  );

  // Label Studio would load the pages of these links, and of the browser's Back, into its own frame.
  const keepFromEditor = (event) => event.stopImmediatePropagation();
  window.addEventListener("click", (event) => event.target.closest("a") && keepFromEditor(event), true);
  window.addEventListener("popstate", keepFromEditor);
  history.pushState = history.replaceState;
  for (const link of document.querySelectorAll("dialog a")) link.target = "_blank";

  const guidelines = byId("guidelines");
  const READ = `guidelines-${page.project}`;
  byId("show-guidelines")?.addEventListener("click", () => guidelines.showModal());
  guidelines.addEventListener("close", () => localStorage.setItem(READ, guidelines.textContent));
  if (byId("show-guidelines") && localStorage.getItem(READ) !== guidelines.textContent) guidelines.showModal();
})();
