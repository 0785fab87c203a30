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
    { "name": "arms" },
    { "name": "hands" },
    { "name": "legs" },
    { "name": "glasses", "optional": true }
  ],
  "parts": [
    {
      "id": "face",
      "label": "Face",
      "slot": "head",
      "tint": "skin",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "face_0", "triangles": 2810 },
        { "node": "face_1", "triangles": 999 },
        { "node": "face_2", "triangles": 202 }
      ]
    },
    {
      "id": "swept",
      "label": "Swept",
      "slot": "hair",
      "tint": "hair",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "swept_0", "triangles": 1098 },
        { "node": "swept_1", "triangles": 450 },
        { "node": "swept_2", "triangles": 106 }
      ]
    },
    {
      "id": "bob",
      "label": "Bob",
      "slot": "hair",
      "tint": "hair",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "bob_0", "triangles": 1279 },
        { "node": "bob_1", "triangles": 450 },
        { "node": "bob_2", "triangles": 140 }
      ]
    },
    {
      "id": "curls",
      "label": "Curls",
      "slot": "hair",
      "tint": "hair",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "curls_0", "triangles": 1299 },
        { "node": "curls_1", "triangles": 234 },
        { "node": "curls_2", "triangles": 70 }
      ]
    },
    {
      "id": "ponytail",
      "label": "Ponytail",
      "slot": "hair",
      "tint": "hair",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "ponytail_0", "triangles": 1236 },
        { "node": "ponytail_1", "triangles": 449 },
        { "node": "ponytail_2", "triangles": 122 }
      ]
    },
    {
      "id": "sweater",
      "label": "Sweater",
      "slot": "top",
      "tint": "top",
      "hides": ["arms"],
      "file": "wardrobe.glb",
      "levels": [
        { "node": "sweater_0", "triangles": 1864 },
        { "node": "sweater_1", "triangles": 460 },
        { "node": "sweater_2", "triangles": 220 }
      ]
    },
    {
      "id": "tee",
      "label": "T-shirt",
      "slot": "top",
      "tint": "top",
      "hides": ["hands"],
      "file": "wardrobe.glb",
      "levels": [
        { "node": "tee_0", "triangles": 1514 },
        { "node": "tee_1", "triangles": 398 },
        { "node": "tee_2", "triangles": 172 }
      ]
    },
    {
      "id": "hoodie",
      "label": "Hoodie",
      "slot": "top",
      "tint": "top",
      "hides": ["arms"],
      "file": "wardrobe.glb",
      "levels": [
        { "node": "hoodie_0", "triangles": 1950 },
        { "node": "hoodie_1", "triangles": 714 },
        { "node": "hoodie_2", "triangles": 256 }
      ]
    },
    {
      "id": "jacket",
      "label": "Jacket",
      "slot": "top",
      "tint": "top",
      "hides": ["arms"],
      "file": "wardrobe.glb",
      "levels": [
        { "node": "jacket_0", "triangles": 1949 },
        { "node": "jacket_1", "triangles": 616 },
        { "node": "jacket_2", "triangles": 242 }
      ]
    },
    {
      "id": "jeans",
      "label": "Jeans",
      "slot": "bottom",
      "tint": "bottom",
      "hides": ["legs"],
      "file": "wardrobe.glb",
      "levels": [
        { "node": "jeans_0", "triangles": 1124 },
        { "node": "jeans_1", "triangles": 272 },
        { "node": "jeans_2", "triangles": 128 }
      ]
    },
    {
      "id": "joggers",
      "label": "Joggers",
      "slot": "bottom",
      "tint": "bottom",
      "hides": ["legs"],
      "file": "wardrobe.glb",
      "levels": [
        { "node": "joggers_0", "triangles": 1192 },
        { "node": "joggers_1", "triangles": 336 },
        { "node": "joggers_2", "triangles": 128 }
      ]
    },
    {
      "id": "shorts",
      "label": "Shorts",
      "slot": "bottom",
      "tint": "bottom",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "shorts_0", "triangles": 740 },
        { "node": "shorts_1", "triangles": 176 },
        { "node": "shorts_2", "triangles": 80 }
      ]
    },
    {
      "id": "skirt",
      "label": "Skirt",
      "slot": "bottom",
      "tint": "bottom",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "skirt_0", "triangles": 760 },
        { "node": "skirt_1", "triangles": 266 },
        { "node": "skirt_2", "triangles": 84 }
      ]
    },
    {
      "id": "trainers",
      "label": "Trainers",
      "slot": "shoes",
      "tint": "shoes",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "trainers_0", "triangles": 584 },
        { "node": "trainers_1", "triangles": 288 },
        { "node": "trainers_2", "triangles": 80 }
      ]
    },
    {
      "id": "high-tops",
      "label": "High-tops",
      "slot": "shoes",
      "tint": "shoes",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "high-tops_0", "triangles": 582 },
        { "node": "high-tops_1", "triangles": 288 },
        { "node": "high-tops_2", "triangles": 80 }
      ]
    },
    {
      "id": "boots",
      "label": "Boots",
      "slot": "shoes",
      "tint": "shoes",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "boots_0", "triangles": 552 },
        { "node": "boots_1", "triangles": 288 },
        { "node": "boots_2", "triangles": 80 }
      ]
    },
    {
      "id": "loafers",
      "label": "Loafers",
      "slot": "shoes",
      "tint": "shoes",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "loafers_0", "triangles": 480 },
        { "node": "loafers_1", "triangles": 256 },
        { "node": "loafers_2", "triangles": 80 }
      ]
    },
    {
      "id": "bare-arms",
      "label": "Arms",
      "slot": "arms",
      "tint": "skin",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "bare-arms_0", "triangles": 2330 },
        { "node": "bare-arms_1", "triangles": 700 },
        { "node": "bare-arms_2", "triangles": 200 }
      ]
    },
    {
      "id": "bare-hands",
      "label": "Hands",
      "slot": "hands",
      "tint": "skin",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "bare-hands_0", "triangles": 1880 },
        { "node": "bare-hands_1", "triangles": 519 },
        { "node": "bare-hands_2", "triangles": 139 }
      ]
    },
    {
      "id": "bare-legs",
      "label": "Legs",
      "slot": "legs",
      "tint": "skin",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "bare-legs_0", "triangles": 360 },
        { "node": "bare-legs_1", "triangles": 216 },
        { "node": "bare-legs_2", "triangles": 48 }
      ]
    },
    {
      "id": "round-glasses",
      "label": "Glasses",
      "slot": "glasses",
      "file": "wardrobe.glb",
      "levels": [
        { "node": "round-glasses_0", "triangles": 216 },
        { "node": "round-glasses_1", "triangles": 144 },
        { "node": "round-glasses_2", "triangles": 60 }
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
