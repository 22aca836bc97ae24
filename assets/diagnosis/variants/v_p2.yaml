name: v_p2
description: Demographics first
workflow_type: dialog_only
agents:
  - patient_agent
  - doctor_q_agent
  - diagnosis_dialog_agent
  - judge_agent
max_rounds: 20
high_confidence_threshold: 95
pass_turn_info: false
ask_demographics_first: true
