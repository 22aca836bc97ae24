name: v_p12_f2_turn10_A2
description: Specialist ensemble from turn 10
workflow_type: dialog_only_diff
agents:
  - patient_agent
  - doctor_q_agent
  - doctor_q_diff_agent
  - diagnosis_dialog_agent
  - specialist_ensemble_agent
  - judge_agent
max_rounds: 20
high_confidence_threshold: 95
pass_turn_info: true
ask_demographics_first: true
diff_start_round: 10
pass_reasoning_to_diff: true
use_specialist_ensemble: true
specialist_start_round: 10
