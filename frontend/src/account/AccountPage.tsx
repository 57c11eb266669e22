import { useMutation } from "@tanstack/react-query";
import { LogOut } from "lucide-react";
import { useState } from "react";
import { answer, api } from "../api/client";
import { applyTheme, savedTheme, type Theme } from "../shell/theme";
import { Button } from "../ui/Button";
import { Facts } from "../ui/Facts";
import { ErrorNotice, Select } from "../ui/Form";
import { words } from "../ui/format";
import { Page } from "../ui/Page";
import { forgetUpload, uploads } from "../upload/uploads";
import { switchUser, useMe } from "./me";
import { PasswordForm } from "./PasswordForm";
import { Tokens } from "./Tokens";

export function AccountPage() {
  const me = useMe();
  const [passwordChanges, setPasswordChanges] = useState(0);
  const signOut = useMutation({
    mutationFn: () => answer(api.POST("/api/v1/auth/sign-out/")),
    onSuccess: () => {
      uploads.get().forEach((upload) => forgetUpload(upload.sessionId));
      switchUser(null);
    },
  });
  function confirmSignOut() {
    if (!uploads.get().length || confirm("An upload has not finished. Sign out and stop it?")) {
      signOut.mutate();
    }
  }
  return (
    <Page
      title="Account"
      width="narrow"
      actions={
        <Button icon={LogOut} onClick={confirmSignOut}>
          Sign out
        </Button>
      }
    >
      <ErrorNotice error={signOut.error} />
      <section className="card padded stack">
        <h2>{me.full_name ? `${me.full_name} (${me.username})` : me.username}</h2>
        <Facts facts={me.sites.map((site) => [site.name, site.roles.map(words).join(", ")])} />
        <Select
          label="Theme"
          defaultValue={savedTheme()}
          onChange={(event) => applyTheme(event.target.value as Theme)}
        >
          <option value="system">As this device</option>
          <option value="light">Light</option>
          <option value="dark">Dark</option>
        </Select>
      </section>
      <section className="card padded stack">
        <h2>Password</h2>
        <PasswordForm
          key={passwordChanges}
          askCurrent={me.has_password}
          onDone={() => setPasswordChanges(passwordChanges + 1)}
        >
          {passwordChanges > 0 && <span role="status">Saved. Your other logins have ended.</span>}
        </PasswordForm>
      </section>
      <Tokens />
    </Page>
  );
}
