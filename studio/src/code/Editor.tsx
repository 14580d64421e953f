import "./editor.css";
import { Compartment, EditorState, StateEffect, Transaction } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { language } from "../i18n/index.ts";
import { useStore } from "../lib/store.ts";
import { phrases } from "./look.ts";
import { behaviour, difference, grammarFor } from "./setup.ts";

const wording = new Compartment();
const locking = new Compartment();

interface Props {
  path: string;
  text: string;
  isReadOnly: boolean;
  /** Each new one takes the focus, and moves to its line. */
  target?: { line?: number };
  onEdit(text: string): void;
}

export function Editor({ path, text, isReadOnly, target, onEdit }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const spoken = useStore(language);

  const firstText = useEffectEvent(() => text);
  const onUpdate = useEffectEvent(({ docChanged, transactions, state }: ViewUpdate) => {
    const isTyped = transactions.some((it) => !it.annotation(Transaction.remote));
    if (docChanged && isTyped) onEdit(state.doc.toString());
  });

  useEffect(() => {
    const doc = firstText();
    const view = new EditorView({
      doc,
      parent: parent.current ?? undefined,
      extensions: [
        behaviour(doc),
        wording.of([]),
        locking.of([]),
        EditorView.contentAttributes.of({ "aria-label": path, tabindex: "0" }),
        EditorView.updateListener.of((update) => onUpdate(update)),
      ],
    });
    grammarFor(path).then((it) => view.dispatch({ effects: StateEffect.appendConfig.of(it) }));
    setView(view);
    return () => view.destroy();
  }, [path]);

  // Before the next key can come, which an older text would otherwise undo.
  useLayoutEffect(() => {
    const shown = view?.state.doc.toString() ?? text;
    if (shown === text) return;
    view?.dispatch({ changes: difference(shown, text), annotations: Transaction.remote.of(true) });
  }, [view, text]);

  useEffect(
    () => view?.dispatch({ effects: wording.reconfigure(phrases(spoken)) }),
    [view, spoken],
  );

  useLayoutEffect(
    () => view?.dispatch({ effects: locking.reconfigure(EditorState.readOnly.of(isReadOnly)) }),
    [view, isReadOnly],
  );

  useEffect(() => {
    if (!view || !target) return;
    view.focus();
    if (!target.line) return;
    const { from } = view.state.doc.line(Math.min(target.line, view.state.doc.lines));
    const effects = EditorView.scrollIntoView(from, { y: "center" });
    view.dispatch({ selection: { anchor: from }, effects });
  }, [view, target]);

  return <div className="column editor" ref={parent} />;
}
