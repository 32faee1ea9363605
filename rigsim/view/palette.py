"""Every colour, as red, green and blue from 0 to 255."""

Colour = tuple[int, int, int]

SKY = (30, 35, 47)
GROUND, GRID, GRID_METRES = (58, 67, 86), (84, 95, 118), (92, 104, 128)
CHARACTERS = ((150, 172, 205), (205, 150, 96), (120, 180, 150), (190, 140, 160), (175, 175, 120))
PROPS = ((205, 150, 96), (96, 150, 190), (130, 175, 130), (190, 125, 115))
SCENERY, LEVEL = (58, 66, 84), (98, 102, 110)
GHOST, OTHER_RUN = (110, 255, 190), (255, 130, 40)
CONTACT, CENTRE, NEEDLE = (170, 255, 60), (255, 255, 255), (255, 255, 255)
HELP = (255, 235, 60)
AXES = ((255, 60, 60), (60, 220, 80), (60, 120, 255))

JOINT = (20, 190, 235)
AT_LIMIT, OVERRIDDEN, DISABLED, BROKEN = (255, 170, 0), (160, 80, 255), (90, 90, 90), (255, 25, 35)
MARKED = (255, 40, 190)

LEGEND = {
    "joint": JOINT,
    "at its limit": AT_LIMIT,
    "overridden": OVERRIDDEN,
    "disabled": DISABLED,
    "broken": BROKEN,
    "contact": CONTACT,
    "drive target": GHOST,
    "assist force": HELP,
}


def css(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)
