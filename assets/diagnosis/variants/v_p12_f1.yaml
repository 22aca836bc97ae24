name: v_p12_f1
description: No early stopping
workflow_type: dialog_only
agents:
  - patient_agent
  - doctor_q_agent
  - diagnosis_dialog_agent
  - judge_agent
max_rounds: 20
high_confidence_threshold: 105 # never reached, so every turn runs
pass_turn_info: true
ask_demographics_first: true
