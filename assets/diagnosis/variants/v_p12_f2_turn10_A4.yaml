name: v_p12_f2_turn10_A4
description: Questions guided by evidence gaps
workflow_type: dialog_only_diff
agents:
  - patient_agent
  - doctor_q_agent
  - doctor_q_diff_agent
  - doctor_q_evidence_agent
  - doctor_q_diff_evidence_agent
  - diagnosis_dialog_agent
  - evidence_gap_agent
  - judge_agent
max_rounds: 20
high_confidence_threshold: 95
pass_turn_info: true
ask_demographics_first: true
diff_start_round: 10
pass_reasoning_to_diff: true
use_early_evidence_gap: true
early_eg_start_round: 3
use_evidence_gap: true
eg_start_round: 10
use_dialog_for_evidence_gap: true
