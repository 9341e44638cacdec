# Turns CLI11's --help into roff: the opening of the page if `part` is "program", and otherwise the
# body of one command's section. CLI11 lists names in 30 columns, and their descriptions after that.

function escaped(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/^ +| +$/, "", text)
  gsub(/  +/, " ", text)
  return "\\&" text
}

function heading(title, paragraph) {
  print part == "program" ? ".SH " title : ".PP" paragraph
}

NF == 0 { next }

NR == 1 {
  if (part == "program") print ".SH NAME\nyoke \\-"
  print escaped($0)
  next
}

/^Usage: / || (section == "" && /\[OPTIONS\]/) {
  sub(/^(Usage: )?([^ ]*\/)?/, "")
  heading("SYNOPSIS")
  print ".B " escaped($0)
  next
}

/^[A-Za-z]+: *$/ {
  section = toupper($1)
  if (section == "EXAMPLE:") heading("EXAMPLE", "\nExample:")
  if (section == "OPTIONS:" && part == "program") heading("OPTIONS")
  next
}

section == "SUBCOMMANDS:" { next }

section == "" || section == "EXAMPLE:" {
  print (section == "" ? "" : ".B ") escaped($0)
  next
}

{
  width = substr($0, 30, 1) == " " ? 30 : length($0)
  if (substr($0, 1, width) ~ /[^ ]/) print ".TP\n.B " escaped(substr($0, 1, width))
  if (length($0) > width) print escaped(substr($0, width + 1))
}
