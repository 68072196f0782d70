# Draws the Mandelbrot set.

extern putchard(code);

# Evaluates both sides, and gives the right one.
def binary : 1 (first second) second;
def binary & 6 (a b) if a then b else 0;
def unary - (x) 0 - x;

# How many times z = z*z + c goes round before z escapes, up to 99.
def turns(cx cy)
  var x, y, count in
    (for i = 0, i < 98 & x*x + y*y < 4 in
      var nextx = x*x - y*y + cx in
        y = 2*x*y + cy :
        x = nextx :
        count = count + 1) :
    count;

def shade(count)
  putchard(
    if count < 5 then 32        # space
    else if count < 8 then 46   # .
    else if count < 14 then 43  # +
    else if count < 99 then 42  # *
    else 35);                   # #

# A `for` tests after its body, so both ends of each range are drawn.
for row = -14, row < 14 in
  (for column = -52, column < 20 in
    shade(turns(column / 25, row / 12))) :
  putchard(10);
