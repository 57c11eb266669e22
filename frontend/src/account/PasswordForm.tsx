import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { answer, api, queryClient } from "../api/client";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { ErrorNotice, Form, Input } from "../ui/Form";
import { meQuery, useMe } from "./me";

interface Props {
  askCurrent: boolean;
  onDone: () => void;
  children?: ReactNode;
}

export function PasswordForm({ askCurrent, onDone, children }: Props) {
  const me = useMe();
  const save = useMutation({
    mutationFn: (value: (name: string) => string) => {
      if (value("new") !== value("repeated")) throw new Error(t("The two new passwords differ."));
      const body = { current_password: value("current") || undefined, new_password: value("new") };
      return answer(api.POST("/api/v1/auth/password/", { body }));
    },
    onSuccess: async () => {
      await queryClient.invalidateQueries(meQuery);
      onDone();
    },
  });
  const secret = { type: "password", required: true, autoComplete: "new-password" };
  return (
    <Form onSubmit={save.mutate}>
      {/* Tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={me.username} />
      {askCurrent && (
        <Input
          {...secret}
          label={t("Current password")}
          name="current"
          autoComplete="current-password"
        />
      )}
      <div className="row">
        <Input {...secret} label={t("New password")} name="new" />
        <Input {...secret} label={t("Repeat it")} name="repeated" />
      </div>
      <ErrorNotice error={save.error} />
      <div className="row">
        <Button type="submit" variant="primary" disabled={save.isPending}>
          {t("Set password")}
        </Button>
        {children}
      </div>
    </Form>
  );
}
