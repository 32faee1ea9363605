// Plays the offline page: its bar, its layers, and the tracks that `tracks.py` wrote.
(async () => {
  const $ = (id) => document.getElementById(`rigsim-${id}`);
  const run = JSON.parse($("run").textContent);
  const last = run.first + (run.steps - 1) * run.stride;
  const [box, slider, button, layers] = [$("frame"), $("slider"), $("play"), $("layers")];
  const packed = await fetch(`data:application/gzip;base64,${$("tracks").textContent}`);
  const buffer = await new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();

  const tracks = run.tracks.map(({ node, key, count, at, values }) => {
    const starts = new Uint32Array(buffer, at, count);
    if (values) return { node, key, starts, value: (index) => values[index] };
    const Kind = key === "batched_colors" ? Uint8Array : Float32Array;
    const ends = new Uint32Array(buffer, at + 4 * count, count).map((end) => end / Kind.BYTES_PER_ELEMENT);
    const all = new Kind(buffer, at + 8 * count, ends[count - 1]);
    return { node, key, starts, value: (index) => all.subarray(index ? ends[index - 1] : 0, ends[index]) };
  });

  while (!window.__viserMutable?.nodeRefFromName[run.root]) await new Promise((then) => setTimeout(then, 20));
  const viewer = window.__viserMutable;

  function send(name, key, value) {
    const message =
      key === "visible" ? { type: "SetSceneNodeVisibilityMessage", visible: value }
      : key === "position" ? { type: "SetPositionMessage", position: Array.from(value) }
      : { type: "SceneNodeUpdateMessage", updates: { [key]: value } };
    viewer.messageQueue.push({ ...message, name, owner: "" });
    viewer.requestRender();
  }

  function latest(starts, step) {
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (starts[middle] <= step) low = middle;
      else high = middle;
    }
    return low;
  }

  let [at, playing, hidden, isTyping] = [0, false, [], false]; // `at` counts the page's steps, and need not be whole
  function show() {
    const step = Math.floor(at);
    for (const track of tracks) {
      const index = latest(track.starts, step);
      if (index === track.sent || hidden.some((layer) => track.node.startsWith(layer))) continue;
      send(track.node, track.key, track.value((track.sent = index)));
    }
    const frame = run.first + step * run.stride;
    if (!isTyping) box.value = frame;
    slider.value = step;
    $("time").textContent = `of ${last} · ${(frame / run.rate).toFixed(2)} s`;
  }

  function play(wanted) {
    playing = wanted && run.steps > 1;
    isTyping = false;
    button.textContent = playing ? "Pause" : "Play";
  }

  function seek(step) {
    play(false);
    at = Math.min(Math.max(Math.round(step), 0), run.steps - 1);
    show();
  }

  function fade(layer, opacity) {
    for (const { node, key } of tracks) {
      if (key === "visible" && node.startsWith(`${run.root}/${layer}/`)) send(node, "opacity", opacity);
    }
  }

  function chooseLayers() {
    const shown = Object.fromEntries([...layers.querySelectorAll("[type=checkbox]")].map((each) => [each.value, each.checked]));
    const skin = layers.querySelector("[type=radio]:checked");
    if (skin) {
      const opacity = +skin.value;
      const shapes = shown[run.bodies];
      shown[run.skin] = opacity > 0;
      shown[run.covered] = shapes && opacity > 0 && opacity < 1;
      shown[run.protruding] = shapes && opacity < 1;
      if (opacity) fade(run.skin, opacity);
      fade(run.protruding, opacity ? run.faint : 1);
    }
    hidden = Object.keys(shown).filter((layer) => !shown[layer]).map((layer) => `${run.root}/${layer}/`);
    for (const layer of run.layers) send(`${run.root}/${layer}`, "visible", shown[layer] ?? true);
    show();
  }

  button.onclick = () => play(!playing);
  $("back").onclick = () => seek(Math.floor(at) - 1);
  $("next").onclick = () => seek(Math.floor(at) + 1);
  slider.max = run.steps - 1;
  slider.oninput = () => seek(+slider.value);
  Object.assign(box, { min: run.first, max: last, step: run.stride, required: true });
  box.onfocus = () => play(false);
  box.oninput = () => (isTyping = true);
  box.onchange = () => box.checkValidity() && seek((box.value - run.first) / run.stride);
  box.onkeyup = (event) => event.key === "Enter" && box.reportValidity();
  box.onblur = () => ((isTyping = false), show());
  layers.onchange = chooseLayers;
  const keys = { Space: button, ArrowLeft: $("back"), ArrowRight: $("next") };
  for (const kind of ["keydown", "keyup"]) {
    const press = (event) => {
      if (!keys[event.code] || event.target.closest("input, select, button")) return;
      event.stopPropagation(); // viser would move its camera
      if (kind === "keydown") keys[event.code].click();
    };
    window.addEventListener(kind, press, true);
  }

  chooseLayers();
  play(true);
  $("bar").disabled = layers.disabled = false;
  let before;
  requestAnimationFrame(function tick(now) {
    if (playing && before) {
      at += (Math.min((now - before) / 1000, 0.25) * $("speed").value * run.rate) / run.stride;
      if (at >= run.steps) at = 0;
      show();
    }
    before = now;
    requestAnimationFrame(tick);
  });
})();
