; Literals of every format, aggregates, and constant expressions.
%point = type { i32, i32 }

@g = global [8 x i32] zeroinitializer
@far = addrspace(1) global i8 0

@bits = global [4 x i1] [i1 true, i1 false, i1 1, i1 -1]
@bytes = global [4 x i8] [i8 -128, i8 255, i8 u0xFF, i8 s0x80]
@edges = global [3 x i64] [i64 -9223372036854775808, i64 18446744073709551615, i64 0]
@odd = global { i65, i65, i127 } { i65 -1, i65 18446744073709551616, i127 -85070591730234615865843651857942052864 }
@wide = global [2 x i256] [i256 -340282366920938463463374607431768211457, i256 u0xFEDCBA9876543210FEDCBA9876543210FEDCBA9876543210]
@widest = global i4096 -2

@halves = global [5 x half] [half 1.5, half 0xH7C01, half 0xH8000, half 0xH0001, half 0x3FF0000000000000]
@brains = global [3 x bfloat] [bfloat 2.0, bfloat 0xR7F81, bfloat 0xRFF80]
@floats = global [6 x float] [float 1.25e+2, float -0.0, float 0x36A0000000000000, float 0x7FF0000020000000, float 0xFFF8000000000000, float 0x3FB99999A0000000]
@doubles = global [7 x double] [double 0.1, double 1.e308, double 4.9e-324, double 0x7FF0000000000001, double 0xFFF0000000000000, double +3.0, double 0x1]
@extended = global [4 x x86_fp80] [x86_fp80 0xK3FFF8000000000000000, x86_fp80 0xK7FFFA000000000000001, x86_fp80 0xK00000000000000000001, x86_fp80 0xKC000C90FDAA22168C235]
@quads = global [3 x fp128] [fp128 0xL00000000000000003FFF000000000000, fp128 0xL00000000000000017FFF000000000000, fp128 0xL8469898CC51701B84000921FB54442D1]
@pairs = global [2 x ppc_fp128] [ppc_fp128 0xM3FF00000000000000000000000000000, ppc_fp128 0xM400921FB54442D183CA1A62633145C07]

@text = global [9 x i8] c"a\00\\\22\FF;\0A%@"
@no_text = global [0 x i8] c""
@no_items = global [0 x i32] []
@all_zero = global [2 x i32] [i32 0, i32 0]
@all_undef = global [2 x i32] [i32 undef, i32 undef]
@mixed = global [3 x i32] [i32 undef, i32 poison, i32 1]
@points = global [2 x %point] [%point { i32 1, i32 2 }, %point zeroinitializer]
@packed = global <{ i8, ptr, {} }> <{ i8 1, ptr @packed, {} {} }>
@lanes = global <4 x i16> <i16 1, i16 poison, i16 3, i16 undef>
@pointers = global <2 x ptr> <ptr @g, ptr null>
@splats = global { <4 x i32>, <2 x double>, <2 x ptr>, <3 x i1> } { <4 x i32> splat (i32 7), <2 x double> splat (double -0.0), <2 x ptr> splat (ptr @g), <3 x i1> splat (i1 true) }

@inside = global ptr getelementptr inbounds ([8 x i32], ptr @g, i64 0, i64 3)
@flagged = global [2 x ptr] [ptr getelementptr nuw (i8, ptr @g, i32 4), ptr getelementptr nusw nuw (i8, ptr @g, i128 4)]
@ranged = global ptr getelementptr inbounds inrange(-8, 16) ([8 x i32], ptr @g, i32 0, i32 2)
@ranged_field = global ptr getelementptr inrange(0, 4) (%point, ptr @points, i64 ptrtoint (ptr @g to i64), i32 1)
@ranged_null = global ptr getelementptr inrange(0, 4) (i8, ptr null, i64 1)
@spread = global <2 x ptr> getelementptr (i32, ptr @g, <2 x i64> <i64 1, i64 2>)
@size = global i64 ptrtoint (ptr getelementptr (%point, ptr null, i32 1) to i64)
@distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @g to i64), i64 ptrtoint (ptr @distance to i64)) to i32)
@sums = global [4 x i64] [i64 add (i64 ptrtoint (ptr @g to i64), i64 1), i64 add nuw (i64 ptrtoint (ptr @g to i64), i64 2), i64 add nsw (i64 ptrtoint (ptr @g to i64), i64 3), i64 add nuw nsw (i64 ptrtoint (ptr @g to i64), i64 4)]
@differences = global [2 x i64] [i64 sub nsw nuw (i64 5, i64 ptrtoint (ptr @g to i64)), i64 sub nuw nsw (i64 5, i64 3)]
@flipped = global i64 xor (i64 ptrtoint (ptr @g to i64), i64 -1)
@address = global i64 ptrtoaddr (ptr @g to i64)
@no_address = global i64 ptrtoaddr (ptr null to i64)
@fixed = global ptr inttoptr (i64 4096 to ptr)
@near = global ptr addrspacecast (ptr addrspace(1) @far to ptr)
@same = global ptr bitcast (ptr @g to ptr)
@punned = global { double, <2 x i32>, double } { double bitcast (i64 1 to double), <2 x i32> bitcast (i64 1 to <2 x i32>), double bitcast (i64 ptrtoint (ptr @g to i64) to double) }
@lane = global i32 extractelement (<2 x i32> bitcast (i64 ptrtoint (ptr @g to i64) to <2 x i32>), i32 1)
@changed = global <2 x i32> insertelement (<2 x i32> zeroinitializer, i32 9, i64 1)
@shuffled = global <3 x i32> shufflevector (<2 x i32> <i32 1, i32 2>, <2 x i32> <i32 3, i32 4>, <3 x i32> <i32 3, i32 poison, i32 0>)
@labels = global [2 x ptr] [ptr blockaddress(@jumps, %named), ptr blockaddress(@jumps, %1)]
@special = global [2 x ptr] [ptr dso_local_equivalent @jumps, ptr no_cfi @jumps]

define <vscale x 4 x i32> @jumps(i1 %c) {
  indirectbr ptr blockaddress(@jumps, %named), [label %named, label %1]
named:
  ret <vscale x 4 x i32> splat (i32 7)
1:
  %a = select i1 %c, <vscale x 4 x i32> splat (i32 0), <vscale x 4 x i32> splat (i32 poison)
  %b = select i1 %c, <vscale x 4 x i32> splat (i32 undef), <vscale x 4 x i32> zeroinitializer
  %d = fadd <vscale x 2 x double> splat (double -0.0), splat (double 0.0)
  ret <vscale x 4 x i32> undef
}
