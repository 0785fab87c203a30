// Written by tools/wardrobe/generate.ts.
import type { Manifest } from './manifest.ts';

export const DEFAULT_MANIFEST: Manifest = {
  "version": 1,
  "skeleton": "wardrobe.glb",
  "slots": [
    { "name": "head" },
    { "name": "hair" },
    { "name": "top" },
    { "name": "bottom" },
    { "name": "shoes" },
    { "name": "hands" }
  ],
  "parts": [
    {
      "id": "face",
      "slot": "head",
      "label": "Face",
      "tint": "skin",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "face_0", "triangles": 1582 },
        { "node": "face_1", "triangles": 554 },
        { "node": "face_2", "triangles": 173 }
      ]
    },
    {
      "id": "swept",
      "slot": "hair",
      "label": "Swept",
      "tint": "hair",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "swept_0", "triangles": 810 },
        { "node": "swept_1", "triangles": 284 },
        { "node": "swept_2", "triangles": 88 }
      ]
    },
    {
      "id": "sweater",
      "slot": "top",
      "label": "Sweater",
      "tint": "top",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "sweater_0", "triangles": 1864 },
        { "node": "sweater_1", "triangles": 652 },
        { "node": "sweater_2", "triangles": 205 }
      ]
    },
    {
      "id": "jeans",
      "slot": "bottom",
      "label": "Jeans",
      "tint": "bottom",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "jeans_0", "triangles": 1088 },
        { "node": "jeans_1", "triangles": 380 },
        { "node": "jeans_2", "triangles": 119 }
      ]
    },
    {
      "id": "trainers",
      "slot": "shoes",
      "label": "Trainers",
      "tint": "shoes",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "trainers_0", "triangles": 568 },
        { "node": "trainers_1", "triangles": 198 },
        { "node": "trainers_2", "triangles": 62 }
      ]
    },
    {
      "id": "bare-hands",
      "slot": "hands",
      "label": "Hands",
      "tint": "skin",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "bare-hands_0", "triangles": 2624 },
        { "node": "bare-hands_1", "triangles": 918 },
        { "node": "bare-hands_2", "triangles": 288 }
      ]
    }
  ],
  "tints": {
    "skin": ["#fad8c0", "#f3c6a5", "#e8bb8e", "#e0a87e", "#bf855a", "#9a6546", "#80543c", "#68442f"],
    "hair": [
      "#2a2221",
      "#23242e",
      "#452c22",
      "#5a3825",
      "#6b3a32",
      "#8f4a28",
      "#b8622d",
      "#c79a55",
      "#e0c588",
      "#a9a6a4"
    ],
    "top": [
      "#35b0a8",
      "#f5b942",
      "#ee6f5c",
      "#5c93e6",
      "#7cb86a",
      "#b088dc",
      "#f29250",
      "#f1e9da",
      "#e87fa4",
      "#6cc3e6",
      "#d24f57",
      "#4a5568"
    ],
    "bottom": ["#3a4c73", "#474b55", "#54719c", "#8f8068", "#3f5654", "#c2ab84", "#7a4448"],
    "shoes": ["#ffffff", "#f6e7cf", "#5b5f6b", "#a8703f", "#d24f57", "#4f7fc9"]
  },
  "builds": {
    "regular": {},
    "slim": {
      "hips": 0.9,
      "spine": 0.9,
      "chest": 0.9,
      "upperChest": 0.9,
      "leftUpperArm": 0.9,
      "rightUpperArm": 0.9,
      "leftLowerArm": 0.9,
      "rightLowerArm": 0.9,
      "leftUpperLeg": 0.9,
      "rightUpperLeg": 0.9,
      "leftLowerLeg": 0.9,
      "rightLowerLeg": 0.9
    },
    "broad": {
      "hips": 1.03,
      "spine": 1.03,
      "chest": 1.12,
      "upperChest": 1.12,
      "leftUpperArm": 1.1,
      "rightUpperArm": 1.1,
      "leftLowerArm": 1.1,
      "rightLowerArm": 1.1,
      "leftUpperLeg": 1.1,
      "rightUpperLeg": 1.1,
      "leftLowerLeg": 1.1,
      "rightLowerLeg": 1.1
    },
    "full": {
      "hips": 1.2,
      "spine": 1.2,
      "chest": 1.12,
      "upperChest": 1.12,
      "leftUpperArm": 1.14,
      "rightUpperArm": 1.14,
      "leftLowerArm": 1.14,
      "rightLowerArm": 1.14,
      "leftUpperLeg": 1.14,
      "rightUpperLeg": 1.14,
      "leftLowerLeg": 1.14,
      "rightLowerLeg": 1.14
    }
  },
  "avatars": []
};
