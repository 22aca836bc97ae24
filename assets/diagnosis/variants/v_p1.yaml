name: v_p1
description: Turn awareness
workflow_type: dialog_only
agents:
  - patient_agent
  - doctor_q_agent
  - diagnosis_dialog_agent
  - judge_agent
max_rounds: 20
high_confidence_threshold: 95
pass_turn_info: true
ask_demographics_first: false
