// What viser's controls cannot do: boxes that send only a whole number, and a banner that no panel hides.
// The server writes markup (text.py) and never a script's source, so nothing that a user wrote is run here.
if (!window.rigsimPanels) {
  window.rigsimPanels = true;

  // A number control is three rows in viser's panel: its boxes, its slider, and the server's reply.
  const replyTo = (box) =>
    box.parentElement.parentElement.nextElementSibling?.nextElementSibling?.querySelector(".rigsim-reply");
  const isBox = (element) => element.matches?.(".rigsim-boxes input");

  const release = (box) => Object.assign(box, { isHeld: false, isTyped: false, shownReply: null });
  // viser's controls share one throttle, in which a message replaces the one that waits. A typed number goes past it.
  const send = (box) => {
    const value = `${Math.random()} ${box.dataset.end} ${box.value}`; // viser drops a repeated value
    const uuid = box.parentElement.dataset.carrier;
    window.__viserMutable.sendMessage({ type: "GuiUpdateMessage", uuid, updates: { value } });
    release(box).shownReply = replyTo(box); // What was typed stays until the next reply.
  };
  const listen = (type, action) =>
    document.addEventListener(type, (event) => isBox(event.target) && (action(event.target, event), update()), true);

  listen("focusin", (box) => {
    box.isHeld = true;
    box.select();
  });
  listen("input", (box) => Object.assign(box, { isHeld: true, isTyped: true }));
  listen("keydown", (box, event) => {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    (event.key === "Enter" ? send : release)(box);
    box.select();
  });
  listen("focusout", (box) => {
    if (!document.hasFocus() && document.activeElement === box) return; // Only the window was left.
    if (box.isTyped) send(box);
    else if (box.isHeld) release(box);
  });
  // Sliders and the 3D view take a press without taking the focus.
  document.addEventListener(
    "pointerdown",
    ({ target }) => isBox(document.activeElement) && target !== document.activeElement && document.activeElement.blur(),
    true,
  );

  const update = () => {
    for (const box of document.querySelectorAll(".rigsim-boxes input")) {
      const reply = replyTo(box);
      if (!reply || box.isHeld || reply === box.shownReply) continue;
      const [text, wasSelected] = [reply.dataset.numbers.split(" ")[box.dataset.end], box.selectionStart === 0];
      box.shownReply = reply;
      if (box.value === text) continue;
      box.value = text;
      if (wasSelected && box === document.activeElement) box.select();
    }
    for (const refusal of document.querySelectorAll(".rigsim-reply > *")) {
      if (!refusal.isSeen) refusal.scrollIntoView({ block: "nearest" });
      refusal.isSeen = true;
    }
  };
  new MutationObserver(update).observe(document.body, { childList: true, subtree: true });
  update();

  const LOST = "The connection to rigsim is lost, so this page is frozen. It reconnects once `rigsim view` is running.";
  const banner = Object.assign(document.createElement("div"), { id: "rigsim-banner", role: "status" });
  document.body.append(banner);
  setInterval(() => {
    // With both panels folded, viser shows a closed socket in nothing but the function that it sends with.
    const isLost = String(window.__viserMutable.sendMessage).includes("not connected");
    const text = isLost ? LOST : (window.__viserSceneTree.getState()["/Errors"]?.message.props.text ?? "");
    if (text !== banner.textContent) banner.textContent = text;
  }, 200);

  document.head.appendChild(document.createElement("style")).textContent = `
    .rigsim-boxes { position: absolute; right: .625rem; display: flex; gap: .25rem; z-index: 4 }
    .rigsim-boxes input {
      width: 4.2rem; height: 1.3rem; padding: 0 .3em; font-size: .72rem; color: inherit; border-radius: .125rem;
      background: var(--mantine-color-default); border: 1px solid var(--mantine-color-default-border);
    }
    div:has(> .rigsim-boxes) { position: relative }
    div:has(> .rigsim-boxes) + div .mantine-NumberInput-root { display: none }
    div:has(> .rigsim-boxes) + div .mantine-Slider-root { margin-right: 4.6rem }
    div:has(> .rigsim-boxes > input + input) + div > div > div + div { padding-top: 1.4rem }
    #rigsim-banner:not(:empty) {
      position: fixed; z-index: 1000; bottom: 1em; left: calc(50% - 7px); translate: -50%; overflow: auto;
      width: min(clamp(320px, 100vw - 660px, 700px), 94vw); max-height: 40vh; padding: .6em .8em; font-size: .8em;
      white-space: pre-wrap; overflow-wrap: anywhere; background: #5a161c; color: #fff; border-radius: .25em;
    }`;
}
