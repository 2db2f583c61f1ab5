// The pages of a PDF report. Its text comes from report.json as strings, which Typst never reads as markup.
#let report = json("report.json")
#let look = json("look.json")
#let margin = float(sys.inputs.margin) * 1mm
#let gap = float(sys.inputs.spacing) * 8pt
#let (ink, muted) = (rgb(look.text), rgb(look.muted))

#set document(title: report.title, date: none)
#set text(font: look.fonts, size: 9pt, fill: ink, hyphenate: false)
#set par(leading: 0.6em, spacing: gap)
#set block(spacing: gap)
#set page(
  paper: "a4",
  margin: (x: (210mm - 7in) / 2, top: margin, bottom: margin + 3mm),
  footer: context text(size: 7pt, fill: muted)[
    #report.title.clusters().slice(0, calc.min(report.title.clusters().len(), 80)).join()
    #h(1fr) #counter(page).display("1 of 1", both: true)
  ],
)
#show heading.where(level: 1): it => block(
  width: 100%, above: 2 * gap, below: gap, sticky: true,
  stroke: (bottom: 0.6pt + rgb(look.border)), inset: (bottom: 5pt), text(size: 12pt, it.body),
)
#show heading.where(level: 2): it => block(above: 1.6 * gap, below: gap, sticky: true, text(size: 9.5pt, it.body))
// A long name without spaces may break anywhere, or it would run out of its column.
#show regex("[^\s\p{Cf}]{25,}"): it => it.text.clusters().chunks(6).map(each => box(each.join())).join()

#let tile(at, each) = {
  set par(spacing: 5pt, leading: 0.45em)
  par(text(size: 8.5pt, each.name))
  par(text(size: if at == 0 { 24pt } else { 14pt }, weight: "bold", each.value))
  par(text(size: 7.5pt, fill: muted, each.interval))
  par(text(size: 7pt, fill: muted, each.meaning))
}

// Short columns get the width that they need, and the long ones share the rest.
#let column-widths(rows) = {
  let lengths = range(rows.first().len()).map(at => calc.max(..rows.map(row => row.at(at).clusters().len())))
  let is-tight = lengths.sum() + 2 * lengths.len() > 105
  lengths.map(length => if not is-tight { (length + 4) * 1fr } else if length > 30 { calc.sqrt(length) * 1fr } else { auto })
}

#let table-of(each) = {
  set text(size: 7.5pt)
  set par(leading: 0.45em)
  let cells(row, place) = row.map(cell => text(fill: if place == 0 or place in each.faint_rows { muted } else { ink }, cell))
  block(breakable: each.rows.len() > 6, table(
    columns: column-widths(each.rows),
    align: (column, _) => if each.is_number.at(column) { right } else { left },
    inset: (column, _) => {
      let follows-number = column > 0 and each.is_number.at(column - 1) and not each.is_number.at(column)
      (left: if follows-number { 12pt } else { 4pt }, right: 4pt, y: 0.42 * gap)
    },
    stroke: (_, row) => (bottom: 0.5pt + if row == 0 { muted } else { rgb(look.grid) }),
    table.header(..cells(each.rows.first(), 0)),
    ..each.rows.enumerate().slice(1).map(((place, row)) => cells(row, place)).flatten(),
  ))
}

#let block-of(each) = {
  if each.kind == "Paragraph" and each.is_muted {
    block(sticky: true, text(size: 7.5pt, fill: muted, each.text))
  } else if each.kind == "Paragraph" {
    par(each.text)
  } else if each.kind == "Quotation" {
    block(width: 100%, inset: 8pt, fill: rgb(look.window), stroke: (left: 2.5pt + rgb(look.accent)), each.text)
  } else if each.kind == "Heading" {
    heading(level: 2, each.text)
  } else if each.kind == "Findings" {
    enum(spacing: 0.8 * gap, ..each.items.map(((title, evidence)) => [#strong(title + ".") #evidence]))
  } else if each.kind == "Bullets" {
    list(spacing: 0.8 * gap, ..each.items)
  } else if each.kind == "Tiles" {
    block(breakable: false, grid(columns: (1.35fr,) + (1fr,) * 3, gutter: 6pt, inset: 7pt, fill: rgb(look.window), ..each.tiles.enumerate().map(pair => tile(..pair))))
  } else if each.kind == "Table" {
    table-of(each)
  } else {
    let images = each.pictures.map(picture => image(picture.file, alt: picture.alt, width: 100%))
    block(breakable: false, above: 1.2 * gap, grid(columns: (1fr,) * each.columns, gutter: 0.1in, ..images))
  }
}

#text(size: 17pt, weight: "bold", report.title)

#text(size: 8.5pt, fill: muted, report.subtitle)

#for section in report.sections {
  heading(level: 1, section.title)
  for each in section.blocks { block-of(each) }
}
#block(height: 0pt, above: 0pt, context [#metadata((here().position().y - margin) / (297mm - 2 * margin - 3mm)) <last-page-filled>])
