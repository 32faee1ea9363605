ann.head: Skull
ann.thigh_l: LeftUpLeg
