; Neither loop says how long its other slices are, so each access keeps its guard.
define void @add_into(ptr %a, i64 %len, ptr %b, i64 %b.len) {
  for unsigned i64 %i = 0 to %len {
    %to = getelementptr inbounds float, ptr %a, i64 %i
    %from = getelementptr inbounds float, ptr %b, i64 %i
    %x = load float, ptr %to
    %y = load float, ptr %from
    %sum = fadd float %x, %y
    store float %sum, ptr %to
  }
  ret void
}

define void @multiply(ptr %c, i64 %c.len, ptr %a, i64 %a.len, ptr %b, i64 %b.len, i64 %n) {
  for i64 %i = 0 to %n {
    %row = mul i64 %i, %n
    for i64 %k = 0 to %n {
      %ik = add i64 %row, %k
      %a.at = getelementptr inbounds float, ptr %a, i64 %ik
      %factor = load float, ptr %a.at
      %b.row = mul i64 %k, %n
      for i64 %j = 0 to %n {
        %kj = add i64 %b.row, %j
        %ij = add i64 %row, %j
        %b.at = getelementptr inbounds float, ptr %b, i64 %kj
        %c.at = getelementptr inbounds float, ptr %c, i64 %ij
        %x = load float, ptr %b.at
        %old = load float, ptr %c.at
        %product = fmul float %factor, %x
        %new = fadd float %old, %product
        store float %new, ptr %c.at
      }
    }
  }
  ret void
}
