format: rig/1
extends: humanoid
profiles: [soft.yaml]
