name: oracle
description: One diagnosis from the whole vignette, with no questions
workflow_type: oracle
agents:
  - diagnosis_summary_agent
  - judge_agent
