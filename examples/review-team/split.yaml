name: orders
origin: model-written
scoring: checked
items:
  - id: orders-01
    prompt: How many pins were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\npins,17,cancelled\nnuts,20,shipped\npins,94,shipped\npins,61,shipped\n"}
    answer: 155
  - id: orders-02
    prompt: How many hooks were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nhooks,22,shipped\nhooks,66,cancelled\nnuts,64,shipped\nhooks,15,shipped\n"}
    answer: 37
  - id: orders-03
    prompt: How many hooks were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nclips,39,shipped\nhooks,83,shipped\nhooks,26,cancelled\nhooks,18,shipped\n"}
    answer: 101
  - id: orders-04
    prompt: How many bolts were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nbolts,82,shipped\nbolts,28,cancelled\nbolts,16,shipped\nnuts,48,shipped\n"}
    answer: 98
  - id: orders-05
    prompt: How many hooks were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nhooks,34,cancelled\nhooks,82,shipped\npins,24,shipped\nhooks,98,shipped\n"}
    answer: 180
  - id: orders-06
    prompt: How many hooks were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nhooks,83,shipped\nhooks,18,shipped\nhooks,90,cancelled\nbolts,37,shipped\n"}
    answer: 101
  - id: orders-07
    prompt: How many pins were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nclips,49,shipped\npins,57,cancelled\npins,85,shipped\npins,69,shipped\n"}
    answer: 154
  - id: orders-08
    prompt: How many bolts were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nbolts,74,shipped\nbolts,78,shipped\npins,68,shipped\nbolts,54,cancelled\n"}
    answer: 152
  - id: orders-09
    prompt: How many bolts were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nbolts,54,shipped\nbolts,30,cancelled\nbolts,32,shipped\nclips,73,shipped\n"}
    answer: 86
  - id: orders-10
    prompt: How many hooks were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nhooks,54,shipped\nhooks,99,shipped\nhooks,55,cancelled\npins,87,shipped\n"}
    answer: 153
  - id: orders-11
    prompt: How many bolts were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nhooks,19,shipped\nbolts,71,shipped\nbolts,96,cancelled\nbolts,45,shipped\n"}
    answer: 116
  - id: orders-12
    prompt: How many hooks were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nclips,55,shipped\nhooks,96,cancelled\nhooks,60,shipped\nhooks,47,shipped\n"}
    answer: 107
  - id: orders-13
    prompt: How many nuts were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nbolts,47,shipped\nnuts,74,shipped\nnuts,38,cancelled\nnuts,18,shipped\n"}
    answer: 92
  - id: orders-14
    prompt: How many clips were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nclips,74,shipped\nclips,21,shipped\nclips,32,cancelled\nhooks,68,shipped\n"}
    answer: 95
  - id: orders-15
    prompt: How many nuts were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nnuts,46,shipped\nnuts,64,cancelled\nnuts,81,shipped\nclips,56,shipped\n"}
    answer: 127
  - id: orders-16
    prompt: How many bolts were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nbolts,95,cancelled\nnuts,40,shipped\nbolts,40,shipped\nbolts,30,shipped\n"}
    answer: 70
  - id: orders-17
    prompt: How many pins were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\npins,11,shipped\npins,29,shipped\nhooks,79,shipped\npins,64,cancelled\n"}
    answer: 40
  - id: orders-18
    prompt: How many nuts were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nnuts,69,shipped\nnuts,82,cancelled\nnuts,98,shipped\nbolts,61,shipped\n"}
    answer: 167
  - id: orders-19
    prompt: How many bolts were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nbolts,18,cancelled\nbolts,62,shipped\nclips,35,shipped\nbolts,92,shipped\n"}
    answer: 154
  - id: orders-20
    prompt: How many nuts were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nnuts,87,shipped\nbolts,24,shipped\nnuts,17,cancelled\nnuts,54,shipped\n"}
    answer: 141
  - id: orders-21
    prompt: How many hooks were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nhooks,57,shipped\nbolts,20,shipped\nhooks,14,cancelled\nhooks,89,shipped\n"}
    answer: 146
  - id: orders-22
    prompt: How many nuts were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nnuts,57,cancelled\nnuts,88,shipped\npins,71,shipped\nnuts,55,shipped\n"}
    answer: 143
  - id: orders-23
    prompt: How many clips were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\nhooks,29,shipped\nclips,50,shipped\nclips,21,cancelled\nclips,72,shipped\n"}
    answer: 122
  - id: orders-24
    prompt: How many pins were shipped, according to orders.csv?
    files: {orders.csv: "part,count,status\npins,99,shipped\nclips,13,shipped\npins,77,cancelled\npins,31,shipped\n"}
    answer: 130
digest: sha256:9a1b641701055befa3ddff6035128d609f5d37b0a1f8a4ffe5fce719a7e21e59
