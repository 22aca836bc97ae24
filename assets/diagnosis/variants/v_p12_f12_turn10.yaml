name: v_p12_f12_turn10
description: Differential questions from turn 10, and no early stopping
workflow_type: dialog_only_diff
agents:
  - patient_agent
  - doctor_q_agent
  - doctor_q_diff_agent
  - diagnosis_dialog_agent
  - judge_agent
max_rounds: 20
high_confidence_threshold: 105 # never reached, so every turn runs
pass_turn_info: true
ask_demographics_first: true
diff_start_round: 10
pass_reasoning_to_diff: true
