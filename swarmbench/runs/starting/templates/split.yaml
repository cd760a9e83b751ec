# The tasks that every arm is measured on. Replace them with your own, and then run `swarmbench freeze` on this file.
# `swarmbench import` makes one from a table. Twenty items show that things work; a verdict usually takes hundreds.
name: sums
origin: model-written  # who made the items: written (by people), imported, model-written or generated
scoring: number        # or choice, text, exact, contains, json, math; checked (by your code); graded (by a model)
items:
  # An item may also have `choices: [...]`, a `topic`, and `files: {NAME: TEXT}` for a program's working folder.
  - {id: sum-01, prompt: "What is 45 * 49 + 802?", answer: 3007}
  - {id: sum-02, prompt: "What is 35 * 95 + 337?", answer: 3662}
  - {id: sum-03, prompt: "What is 97 * 30 + 991?", answer: 3901}
  - {id: sum-04, prompt: "What is 40 * 94 + 852?", answer: 4612}
  - {id: sum-05, prompt: "What is 35 * 28 + 173?", answer: 1153}
  - {id: sum-06, prompt: "What is 80 * 39 + 863?", answer: 3983}
  - {id: sum-07, prompt: "What is 49 * 15 + 542?", answer: 1277}
  - {id: sum-08, prompt: "What is 28 * 89 + 115?", answer: 2607}
  - {id: sum-09, prompt: "What is 47 * 30 + 187?", answer: 1597}
  - {id: sum-10, prompt: "What is 45 * 69 + 863?", answer: 3968}
  - {id: sum-11, prompt: "What is 67 * 29 + 913?", answer: 2856}
  - {id: sum-12, prompt: "What is 44 * 57 + 971?", answer: 3479}
  - {id: sum-13, prompt: "What is 41 * 74 + 874?", answer: 3908}
  - {id: sum-14, prompt: "What is 82 * 84 + 540?", answer: 7428}
  - {id: sum-15, prompt: "What is 97 * 58 + 541?", answer: 6167}
  - {id: sum-16, prompt: "What is 93 * 52 + 771?", answer: 5607}
  - {id: sum-17, prompt: "What is 27 * 56 + 940?", answer: 2452}
  - {id: sum-18, prompt: "What is 88 * 93 + 370?", answer: 8554}
  - {id: sum-19, prompt: "What is 69 * 82 + 726?", answer: 6384}
  - {id: sum-20, prompt: "What is 29 * 68 + 794?", answer: 2766}
# `freeze` writes this. A run refuses a split that has changed since.
