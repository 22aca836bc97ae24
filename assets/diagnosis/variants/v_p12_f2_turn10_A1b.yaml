name: v_p12_f2_turn10_A1b
description: Diagnosis from a structured summary
workflow_type: differential_diagnosis
agents:
  - patient_agent
  - doctor_q_agent
  - doctor_q_diff_agent
  - summarizer_str_agent
  - diagnosis_summary_agent
  - judge_agent
max_rounds: 20
high_confidence_threshold: 95
pass_turn_info: true
ask_demographics_first: true
diff_start_round: 10
pass_reasoning_to_diff: true
summary_type: structured
