; Floating-point literals and byte types.
@a = global float 1.0e39                  ; error at `1.0e39`: too large for `float`
@b = global half 1.0e-9                   ; error at `1.0e-9`: too small for `half`
@c = global float f0x3C00                 ; error at `f0x3C00`: takes 8 hexadecimal digits
@d = global float +nan                    ; error at `+nan`: the usual NaN is `+qnan`
@e = global float inf                     ; error at `inf`: write `+inf`
@f = global float 0x1.8                   ; error at `0x1.8`: expected a value
@g = global float 0x1.8.8p1               ; error at `0x1.8.8p1`: no floating-point number
@h = global i32 +inf                      ; error at `+inf`: is a float
@i = global b0 0                          ; error at `b0`: a byte type has
@j = global i32 −1                        ; error at `−`: a plain minus
declare void @k() denormal_fpenv(flush)   ; error at `flush`: expected a mode
define void @bytes(b32 %x, ptr %p) {
  %a = add b32 %x, 1                      ; error: `b32`
  %b = zext b32 %x to i64                 ; error: cannot turn `b32` into `i64`
  %c = bitcast b32 %x to i64              ; error: keeps the number of bits
  %d = inttoptr b32 %x to ptr             ; error: use `bitcast`
  %e = atomicrmw elementwise add ptr %p, i32 1 monotonic ; error: only on a vector
  ret void
}
