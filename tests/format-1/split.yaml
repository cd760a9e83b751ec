name: "format-1"
origin: generated
scoring: choice
items:
  - {"id": "q0", "prompt": "What explains alert 0?", "choices": ["ransomware", "insider", "beacon", "maintenance"], "answer": "A", "topic": "even", "cluster": "c0", "meta": {"entities": ["host-0"], "techniques": ["T0"]}}
  - {"id": "q1", "prompt": "What explains alert 1?", "choices": ["ransomware", "insider", "beacon", "maintenance"], "answer": "B", "topic": "odd", "cluster": "c1", "meta": {"entities": ["host-0", "host-1"], "techniques": ["T1"]}}
  - {"id": "q2", "prompt": "What explains alert 2?", "choices": ["ransomware", "insider", "beacon", "maintenance"], "answer": "C", "topic": "even", "cluster": "c2", "meta": {"entities": ["host-0", "host-1", "host-2"], "techniques": ["T0"]}}
  - {"id": "q3", "prompt": "What explains alert 3?", "choices": ["ransomware", "insider", "beacon", "maintenance"], "answer": "D", "topic": "odd", "cluster": "c3", "meta": {"entities": ["host-0", "host-1", "host-2", "host-3"], "techniques": ["T1"]}}
  - {"id": "q4", "prompt": "What explains alert 4?", "choices": ["ransomware", "insider", "beacon", "maintenance"], "answer": "A", "topic": "even", "cluster": "c4", "meta": {"entities": ["host-0"], "techniques": ["T0"]}}
  - {"id": "q5", "prompt": "What explains alert 5?", "choices": ["ransomware", "insider", "beacon", "maintenance"], "answer": "B", "topic": "odd", "cluster": "c5", "meta": {"entities": ["host-0", "host-1"], "techniques": ["T1"]}}
  - {"id": "q6", "prompt": "What explains alert 6?", "choices": ["ransomware", "insider", "beacon", "maintenance"], "answer": "C", "topic": "even", "cluster": "c6", "meta": {"entities": ["host-0", "host-1", "host-2"], "techniques": ["T0"]}}
  - {"id": "q7", "prompt": "What explains alert 7?", "choices": ["ransomware", "insider", "beacon", "maintenance"], "answer": "D", "topic": "odd", "cluster": "c7", "meta": {"entities": ["host-0", "host-1", "host-2", "host-3"], "techniques": ["T1"]}}
  - {"id": "q8", "prompt": "What explains alert 8?", "choices": ["ransomware", "insider", "beacon", "maintenance"], "answer": "A", "topic": "even", "cluster": "c8", "meta": {"entities": ["host-0"], "techniques": ["T0"]}}
  - {"id": "q9", "prompt": "What explains alert 9?", "choices": ["ransomware", "insider", "beacon", "maintenance"], "answer": "B", "topic": "odd", "cluster": "c8", "meta": {"entities": ["host-0", "host-1"], "techniques": ["T1"]}}
digest: sha256:eb6316f5541959b443918e3a1cb81dd11eb0e22469333fef0c04162556a108ec
