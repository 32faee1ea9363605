"""The options that several commands share."""

from typing import Annotated, Any

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]
Threads = Annotated[int, typer.Option(min=1, max=256, metavar="N", help="Threads to use. The bits stay the same.")]
SceneFile = Annotated[str, typer.Argument(metavar="SCENE", help="A scene's file, or a bundled name such as drop.")]
RecordingFile = Annotated[str, typer.Argument(metavar="RECORDING", help="A file from rigsim run --record.")]
Frames = Annotated[
    int | None, typer.Option(min=0, max=10**9, metavar="N", help="How many frames. Default: the scene's own.")
]
First = Annotated[int | None, typer.Option("--from", metavar="FRAME", help="The first frame to compare.")]
Last = Annotated[int | None, typer.Option("--to", metavar="FRAME", help="The last frame to compare.")]
ToleranceMm = Annotated[float | None, typer.Option(metavar="MM", help="Pass if no body drifts further than this.")]
ToleranceDeg = Annotated[float | None, typer.Option(metavar="DEG", help="Pass if no body turns further than this.")]
Rebuild = Annotated[
    bool, typer.Option("--rebuild", help="Start each frame from its recorded state, and list every affected joint.")
]
Window = Annotated[
    int | None,
    typer.Option(
        min=1, metavar="N", help="Restart from the recorded state every N frames, and rank the joints. Try 10."
    ),
]
Html = Annotated[str | None, typer.Option(metavar="FILE", help="Write the run as one page that plays offline.")]


def _of_poses(metavar: str, meaning: str) -> Any:
    return typer.Option(metavar=metavar, help=meaning, rich_help_panel="Reading poses from outside")


PoseRate = Annotated[float | None, _of_poses("R", "The file's frames a second. Default for CSV: the scene's.")]
PoseScale = Annotated[float | None, _of_poses("METRES", "The file's unit, such as 0.01 for centimetres.")]
PoseUp = Annotated[str | None, _of_poses("AXIS", "The file's up axis. Default for CSV: z.")]
PoseHandedness = Annotated[str | None, _of_poses("right|left", "Unity and Unreal are left-handed.")]
PoseNames = Annotated[str | None, _of_poses("MAP", "A YAML file with lines such as `thigh_l: LeftUpLeg`.")]
PoseCharacter = Annotated[str | None, _of_poses("NAME", "The character whose poses they are.")]
PoseStart = Annotated[int | None, _of_poses("FRAME", "The scene's frame at which the file begins.")]
