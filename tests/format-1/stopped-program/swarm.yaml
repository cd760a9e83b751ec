members:
  - {id: m, model: openai/m, max_tokens: 50, price: {input: 1, output: 4}}
  - {id: n, model: openai/n, max_tokens: 50, price: {input: 1, output: 4}}
protocol: {name: external, command: "team:answer"}
faults: []
