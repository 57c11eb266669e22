import { useMutation } from "@tanstack/react-query";
import { LogOut } from "lucide-react";
import { useState } from "react";
import { answer, api } from "../api/client";
import { t } from "../i18n";
import { applyTheme, savedTheme, type Theme } from "../shell/theme";
import { Button } from "../ui/Button";
import { Facts } from "../ui/Facts";
import { ErrorNotice, Select } from "../ui/Form";
import { words } from "../ui/format";
import { Page } from "../ui/Page";
import { putAside, uploads } from "../upload/uploads";
import { switchUser, useMe } from "./me";
import { PasswordForm } from "./PasswordForm";
import { Tokens } from "./Tokens";

export function AccountPage() {
  const me = useMe();
  const [passwordChanges, setPasswordChanges] = useState(0);
  const signOut = useMutation({
    mutationFn: () => answer(api.POST("/api/v1/auth/sign-out/")),
    onSuccess: () => {
      uploads.get().forEach((upload) => putAside(upload.session.id));
      switchUser(null);
    },
  });
  function confirmSignOut() {
    const question = t(
      "An upload has not finished, and must wait until you sign in here again. Sign out?",
    );
    if (!uploads.get().length || confirm(question)) signOut.mutate();
  }
  return (
    <Page
      title={t("Account")}
      width="narrow"
      actions={
        <Button icon={LogOut} onClick={confirmSignOut}>
          {t("Sign out")}
        </Button>
      }
    >
      <ErrorNotice error={signOut.error} />
      <section className="card padded stack">
        <h2>{me.full_name ? `${me.full_name} (${me.username})` : me.username}</h2>
        <Facts facts={me.sites.map((site) => [site.name, site.roles.map(words).join(", ")])} />
        <Select
          label={t("Theme")}
          defaultValue={savedTheme()}
          onChange={(event) => applyTheme(event.target.value as Theme)}
        >
          <option value="system">{t("As this device")}</option>
          <option value="light">{t("Light")}</option>
          <option value="dark">{t("Dark")}</option>
        </Select>
      </section>
      <section className="card padded stack">
        <h2>{t("Password")}</h2>
        <PasswordForm
          key={passwordChanges}
          askCurrent={me.has_password}
          onDone={() => setPasswordChanges(passwordChanges + 1)}
        >
          {passwordChanges > 0 && (
            <span role="status">{t("Saved. Your other logins have ended.")}</span>
          )}
        </PasswordForm>
      </section>
      <Tokens />
    </Page>
  );
}
