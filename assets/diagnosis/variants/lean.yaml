name: lean
description: One attending doctor, who calls two or three specialists when the differential moves
workflow_type: lean
agents:
  - patient_agent
  - doctor_q_agent
  - doctor_q_diff_agent
  - attending_agent
  - diagnosis_dialog_agent
  - judge_agent
max_rounds: 20
high_confidence_threshold: 95
pass_turn_info: true
ask_demographics_first: true
diff_start_round: 10
pass_reasoning_to_diff: true
specialist_start_round: 9
max_consultations: 3
stop_when_settled: 5
stop_after_unknown: 5
