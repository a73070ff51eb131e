# Attention. With a gradient to find, the composite kernel runs.

- func: scaled_dot_product_attention(Tensor query, Tensor key, Tensor value, Tensor? attn_mask=None, float dropout_p=0.0, bool is_causal=False, *, float? scale=None, bool enable_gqa=False) -> Tensor
  dispatch: {CPU: attention, Composite: attention, Autocast: in_bfloat16}
