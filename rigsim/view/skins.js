// Bends each skin to its bodies, in the live page and the offline one.
//
// viser can show a GLB with its textures but cannot pose it. So a skin is a batched mesh of one point, with a copy at
// each body, and the GLB is its hidden child "Skin of N", where N is the count of bodies. This script makes a skinned
// mesh for every N copies, whose bones are those copies.
//
// What is seen through is drawn in this order: the nodes named "… within", which hide nothing; the skins' depth, so that
// only their nearest surface shows; the skins' colour; and then the rest, which the skins hide.
(() => {
  if (window.rigsimSkins) return;
  const worn = (window.rigsimSkins = new Map()); // by the name of the model's node

  function find(object, test) {
    const found = [];
    object.traverse((each) => test(each) && found.push(each));
    return found;
  }

  function dress(skin) {
    const { bones, boneInverses, constructor: Skeleton } = skin.parts[0].skeleton;
    const frames = Array.from({ length: skin.bodies }, () => bones[0].clone(false));
    const skeleton = new Skeleton(bones.map((bone) => frames[bone.userData.body]), boneInverses);
    const [depths, colours] = [skin.depths, skin.parts.map((part) => part.material)].map((materials, pass) =>
      skin.parts.map((part, index) => {
        const mesh = new part.constructor(part.geometry, materials[index]);
        mesh.bind(skeleton, part.bindMatrix);
        mesh.bindMode = "detached";
        mesh.boundingSphere = part.geometry.boundingSphere;
        mesh.raycast = () => {};
        Object.assign(mesh, { frustumCulled: false, castShadow: pass === 1, renderOrder: pass - 2 });
        skin.holder.add(mesh);
        mesh.updateMatrixWorld(true);
        return mesh;
      }),
    );
    return { frames, skeleton, depths, colours };
  }

  function undress(character) {
    for (const mesh of [...character.depths, ...character.colours]) mesh.removeFromParent();
    character.skeleton.dispose();
  }

  function fade(skin, opacity) {
    skin.opacity = opacity;
    for (const { material } of skin.parts) {
      material.userData.opaque ??= { opacity: material.opacity, alphaTest: material.alphaTest };
      material.opacity = opacity * material.userData.opaque.opacity;
      material.alphaTest = opacity * material.userData.opaque.alphaTest;
      if (!material.alphaTest) material.opacity = opacity;
      Object.assign(material, { transparent: opacity < 1, forceSinglePass: true, needsUpdate: true });
    }
  }

  function load(model, holder, bodies) {
    const parts = find(model, (each) => each.isSkinnedMesh);
    for (const { geometry, material } of parts) {
      geometry.computeVertexNormals();
      material.flatShading = false;
    }
    const depthOnly = { colorWrite: false, transparent: true, forceSinglePass: true };
    const depths = parts.map((part) => Object.assign(part.material.clone(), depthOnly));
    return { model, holder, bodies, parts, depths, characters: [] };
  }

  function pose(skin) {
    const [points] = find(skin.holder, (each) => each.isInstancedMesh2);
    if (!points) return;
    const count = Math.floor(points.instancesCount / skin.bodies);
    while (skin.characters.length < count) skin.characters.push(dress(skin));
    skin.characters.splice(count).forEach(undress);
    if (skin.opacity !== points.material.opacity) fade(skin, points.material.opacity);
    skin.characters.forEach(({ frames, depths }, number) => {
      frames.forEach((frame, body) => points.getMatrixAt(number * skin.bodies + body, frame.matrixWorld));
      for (const mesh of depths) mesh.visible = skin.opacity < 1;
    });
  }

  function update(nodes) {
    for (const [name, skin] of worn) {
      if (nodes[name] === skin.model) continue;
      skin.characters.forEach(undress);
      for (const material of skin.depths) material.dispose();
      worn.delete(name);
    }
    for (const name in nodes) {
      if (name.endsWith(" within") && nodes[name]) {
        for (const mesh of find(nodes[name], (each) => each.isMesh)) [mesh.renderOrder, mesh.material.depthWrite] = [-3, false];
      }
      const [, above, bodies] = /^(.*)\/Skin of (\d+)$/.exec(name) ?? [];
      if (above && nodes[name] && nodes[above] && !worn.has(name)) worn.set(name, load(nodes[name], nodes[above], +bodies));
    }
    worn.forEach(pose);
  }

  (function attach() {
    const viewer = window.__viserMutable;
    if (!viewer?.scene) return setTimeout(attach, 20);
    viewer.scene.onBeforeRender = () => update(viewer.nodeRefFromName);
    viewer.requestRender();
  })();
})();
