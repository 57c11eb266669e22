import { CircleAlert, RotateCw } from "lucide-react";
import { Component, type ReactNode } from "react";
import { t } from "../i18n";
import { Button } from "./Button";
import { Placeholder } from "./Placeholder";

/** Catches a fault in drawing, or code that a bad link failed to fetch. */
export class ErrorBoundary extends Component<{ what: string; children: ReactNode }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    if (!this.state.error) return this.props.children;
    return (
      <Placeholder
        icon={CircleAlert}
        title={t("Could not show {{what}}", { what: this.props.what })}
        action={
          <Button icon={RotateCw} onClick={() => location.reload()}>
            {t("Reload the page")}
          </Button>
        }
      >
        {this.state.error.message}
      </Placeholder>
    );
  }
}
