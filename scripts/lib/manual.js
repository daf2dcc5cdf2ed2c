// Makes the pages under docs/ into one HTML page, which the site ships and Help links to.

import { readFileSync, readdirSync } from "node:fs";
import { Marked } from "marked";

/** The pages that a new reader wants first. Any others follow by name. */
const FIRST = ["teaching", "cpp", "language", "kernels", "runtime"];

const slug = (text) => text.toLowerCase().replace(/[^\w\- ]/g, "").replaceAll(" ", "-");

/** Headings take their page's name into their ids, and links between pages follow. */
function section(name, pages) {
  const renderer = {
    heading({ tokens, depth, text }) {
      const id = depth === 1 ? name : `${name}-${slug(text)}`;
      return `<h${depth + 1} id="${id}">${this.parser.parseInline(tokens)}</h${depth + 1}>\n`;
    },
    link({ href, tokens }) {
      if (/^https?:/.test(href)) return false;
      const [, page = name, part] = href.match(/^(?:([\w-]+)\.md)?(?:#(.+))?$/) ?? [undefined, ""];
      const words = this.parser.parseInline(tokens);
      return pages.includes(page) ? `<a href="#${part ? `${page}-${part}` : page}">${words}</a>` : words;
    },
    image: ({ text }) => text,
  };
  const html = new Marked({ renderer }).parse(readFileSync(`docs/${name}.md`, "utf8"));
  return { name, html, title: html.match(/<h2 .*?>(.*)<\/h2>/)[1] };
}

/** `styles` is the name of the app's style sheet. */
export function manualPage(styles) {
  const all = readdirSync("docs").filter((file) => file.endsWith(".md")).map((file) => file.slice(0, -3));
  const pages = [...new Set([...FIRST.filter((name) => all.includes(name)), ...all.sort()])];
  const sections = pages.map((name) => section(name, pages));
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8" />
<meta name="viewport" content="width=device-width, initial-scale=1" />
<title>Manual · Dagscope</title>
<link rel="icon" href="data:," />
<link rel="stylesheet" href="${styles}" />
</head>
<body class="manual">
<nav aria-label="Contents">
<h1 class="brand"><a href="./">Dagscope</a></h1>
${sections.map(({ name, title }) => `<a href="#${name}">${title}</a>`).join("\n")}
</nav>
<article>${sections.map(({ html }) => html).join("")}</article>
</body>
</html>
`;
}
