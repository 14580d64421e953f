import { Unplug } from "lucide-react";
import { Component, type ReactNode, Suspense } from "react";
import { t } from "../i18n/index.ts";
import { Button } from "../ui/Button.tsx";
import { Empty } from "../ui/Notice.tsx";

/** Keeps a fault to one part of the page. After an upgrade, that part's code may be gone. */
export class Boundary extends Component<{ children: ReactNode }> {
  state = { isBroken: false };

  static getDerivedStateFromError() {
    return { isBroken: true };
  }

  render() {
    if (!this.state.isBroken) return <Suspense>{this.props.children}</Suspense>;
    return (
      <Empty icon={Unplug} title={t("broken")} text={t("broken.text")}>
        <Button onClick={() => location.reload()}>{t("broken.reload")}</Button>
      </Empty>
    );
  }
}
