"""The offline page's bar and list of layers, with the scripts and data that work them."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Collection

from rigsim.view import text
from rigsim.view.body_gizmos import UNDER_SKIN
from rigsim.view.draw_list import BODIES, COVERED, LEVELS, OTHER_RUN, OVERLAYS, PROTRUDING, SCENERY, SKIN
from rigsim.view.renderer import ROOT
from rigsim.view.skins import OPACITIES, SEE_THROUGH
from rigsim.view.tracks import Tracks
from rigsim.view.transport import SPEEDS

_STYLE = """<style>
#root{height:calc(100% - 40px)!important}
.mantine-Paper-root:has(>[aria-label$="scene tree"]){display:none}
#rigsim-bar,#rigsim-layers{position:fixed;margin:0;border:0;color:#dde;font:13px sans-serif;color-scheme:dark}
#rigsim-bar{inset:auto 0 0;height:40px;min-width:0;padding:0 .6em;display:flex;gap:.5em;align-items:center;
background:#1a1d26;white-space:nowrap;font-variant-numeric:tabular-nums}
#rigsim-layers{bottom:calc(40px + .8em);left:.8em;padding:.5em .7em;border-radius:4px;background:#1a1d26c0}
#rigsim-layers label{display:flex;gap:.4em;align-items:center;padding:.15em 0;cursor:pointer}
</style>"""


def _bar() -> str:
    speeds = (f'<option value="{speed}"{" selected" * (speed == 1)}>{name}</option>' for name, speed in SPEEDS.items())
    return (
        '<fieldset id="rigsim-bar" disabled><button id="rigsim-play" style="width:4.5em">Play</button>'
        '<button id="rigsim-back">Back</button><button id="rigsim-next">Next</button>'
        '<label for="rigsim-frame">Frame</label><input id="rigsim-frame" type="number" style="width:5.5em">'
        '<span id="rigsim-time" style="min-width:8em"></span>'
        '<input id="rigsim-slider" type="range" aria-label="Timeline" style="flex:1;min-width:0">'
        f'<select id="rigsim-speed" aria-label="Speed">{"".join(speeds)}</select></fieldset>'
    )


def _choice(kind: str, value: object, label: str, is_on: bool) -> str:
    return f'<label><input type="{kind}" name="{kind}" value="{value}"{" checked" * is_on}>{label}</label>'


def _layers(layers: Collection[str], hidden: Collection[str]) -> str:
    skin = [_choice("radio", opacity, f"Skin {name}", name == SEE_THROUGH) for name, opacity in OPACITIES.items()]
    listed = [each for each in (BODIES, SCENERY, LEVELS, OTHER_RUN, *OVERLAYS) if each in layers or each == BODIES]
    boxes = [_choice("checkbox", layer, layer, layer not in hidden) for layer in listed]
    return f'<fieldset id="rigsim-layers" disabled>{"".join(skin * (SKIN in layers) + boxes)}</fieldset>'


def controls(tracks: Tracks, frames: range, rate: float, layers: Collection[str], hidden: Collection[str]) -> str:
    described, data = tracks.packed()
    run = {"first": frames.start, "stride": frames.step, "steps": len(frames), "rate": rate, "tracks": described}
    run |= {"root": ROOT, "layers": sorted(layers), "skin": SKIN, "bodies": BODIES}
    run |= {"covered": COVERED, "protruding": PROTRUDING, "faint": UNDER_SKIN[PROTRUDING]}
    inert = json.dumps(run, separators=(",", ":")).replace("<", "\\u003c")  # Labels hold users' names.
    scripts = map(text.script_source, ("skins.js", "player.js"))
    return (
        f'<script id="rigsim-run" type="application/json">{inert}</script>'
        f'<script id="rigsim-tracks" type="text/plain">{b64encode(data).decode()}</script>'
        f"{_STYLE}{_layers(layers, hidden)}{_bar()}{''.join(f'<script>{script}</script>' for script in scripts)}"
    )
