// A model's Markdown. Its HTML stays text, and its images are not fetched.

import ReactMarkdown, { type Components } from "react-markdown";
import gfm from "remark-gfm";

const PLUGINS = [gfm];
const COMPONENTS: Components = {
  a: ({ href, children }) => (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ),
  img: ({ alt }) => alt,
};

export default function Markdown({ text }: { text: string }) {
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
      {text}
    </ReactMarkdown>
  );
}
