"""The bounds on files and values. They are far above real use, and keep every value usable in float32."""

from math import pi

FILE_BYTES = 16 * 1024 * 1024
NESTING = 32
FILE_CHAIN = 16  # files that each name the next
VALUES = 2_000_000  # in one file, with aliases expanded
NAME_LENGTH = 128

RIG_BODIES = 4096
SLOTS = 4096
SCENE_BODIES = 1_000_000
SCENE_JOINTS = 1_000_000
BODY_SHAPES = 1024
TRIANGLES = 10_000_000  # in one mesh or height field
HULL_CORNERS = 1024
FILE_UNITS = 1e12  # a coordinate, before `scale`

DISTANCE = 1e6  # m
SIZE = (1e-4, 1e6)  # m
MASS = (1e-6, 1e9)  # kg
DENSITY = (1e-3, 1e9)  # kg/m³
INERTIA = (1e-12, 1e12)  # kg·m²
SPEED = 1e6  # m/s, rad/s, and m/s² for gravity
SPEED_LIMIT = 1e12  # rad/s
EFFORT = 1e12  # torques, stiffness and damping
FRICTION = 1000.0
ANGLE = 2000 * pi  # rad
RATE = (1.0, 100_000.0)  # Hz
SUBSTEPS = 1000
GAP_TOLERANCE = (1e-6, 10.0)
ANGLE_TOLERANCE = (0.001 * pi / 180, pi)
FRAMES = 1_000_000_000
SECONDS = 1e6
CUSTOM_PARTS = 256  # bodies, rows or parameters of one custom joint
EXPRESSION_LENGTH = 4000
EXPRESSION_STEPS = 4000
STRENGTH = 1000.0
CLIP_SPEED = 1000.0
RATIO = 1e6
FREQUENCY = (1e-3, 1e6)  # Hz
DAMPING_RATIO = 1000.0
BREAK_WINDOW = 10.0  # s

QUATERNION_SLACK = 0.02  # how far from unit length a typed quaternion may be
