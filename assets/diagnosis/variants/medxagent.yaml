name: medxagent
description: The full system, with summaries, ensemble, knowledge graph and evidence gaps
workflow_type: super_agent_specialist_kb
agents:
  - patient_agent
  - doctor_q_agent
  - doctor_q_evidence_agent
  - doctor_q_diff_evidence_agent
  - summarizer_agent
  - summarizer_str_agent
  - diagnosis_dialog_agent
  - diagnosis_summary_agent
  - specialist_ensemble_agent
  - diagnosis_kb_agent
  - diagnosis_merge_agent
  - evidence_gap_agent
  - judge_agent
max_rounds: 20
high_confidence_threshold: 95
pass_turn_info: true
ask_demographics_first: true
diff_start_round: 10
pass_reasoning_to_diff: true
use_paragraph_summary: true
use_specialist_ensemble: true
use_knowledge_graph: true
use_evidence_gap: true
early_eg_start_round: 3
