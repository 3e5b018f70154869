// Penguins are birds that do not fly.
signature
  b, p, f, w

conditionals
birds{
  (f | b),
  (!f | p), /* the exception */
  (b, !(f; Bottom) | p, Top),
  (w; f | b)
}
