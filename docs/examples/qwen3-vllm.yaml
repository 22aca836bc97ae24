# Qwen3-8B on vLLM. Save this as consilium.yaml, start the server, and run `consilium check`:
#
#   vllm serve Qwen/Qwen3-8B --max-model-len 16384 --reasoning-parser qwen3 \
#     --enable-prefix-caching --enable-prompt-tokens-details
llm:
  concurrency: 32
  providers:
    vllm:
      url: http://localhost:8000/v1
      kind: vllm
      model: Qwen/Qwen3-8B
      contextTokens: 16384 # as --max-model-len
      maxOutputTokens: 1024
      # Qwen3 thinks unless it is told not to. The sampling is its model card's, for each mode.
      temperature: 0.7
      topP: 0.8
      extra:
        top_k: 20
        chat_template_kwargs: { enable_thinking: false }
  roles:
    # The leader alone thinks. Thinking counts against the output cap, and takes longer.
    leader:
      temperature: 0.6
      topP: 0.95
      maxOutputTokens: 6144
      timeoutSeconds: 600
      extra:
        chat_template_kwargs: { enable_thinking: true }
