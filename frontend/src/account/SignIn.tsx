import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { navigate, useLocationProperty } from "wouter/use-browser-location";
import { answer, api, type Schemas } from "../api/client";
import { t } from "../i18n";
import { Brand, Disclaimer } from "../shell/Brand";
import { Button, ButtonLink } from "../ui/Button";
import { ErrorNotice, Form, Input } from "../ui/Form";
import { DocumentTitle } from "../ui/Page";
import { Loading } from "../ui/Placeholder";
import { switchUser, useMe } from "./me";
import { PasswordForm } from "./PasswordForm";
import styles from "./SignIn.module.css";

function Doorway({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className={styles.doorway}>
      <DocumentTitle title={title} />
      <main className="stack">
        <Brand />
        <div className="card padded stack">
          <h1>{title}</h1>
          {children}
        </div>
      </main>
      <Disclaimer />
    </div>
  );
}

export function SignIn() {
  const signIn = useMutation({
    mutationFn: (body: Schemas["SignInRequest"]) =>
      answer(api.POST("/api/v1/auth/sign-in/", { body })),
    onSuccess: switchUser,
  });
  return (
    <Doorway title={t("Sign in")}>
      <Form
        onSubmit={(value) =>
          signIn.mutate({ username: value("username"), password: value("password") })
        }
      >
        <Input
          label={t("Username")}
          name="username"
          autoComplete="username"
          autoCapitalize="none"
          autoFocus
          required
        />
        <Input
          label={t("Password")}
          name="password"
          type="password"
          autoComplete="current-password"
          required
        />
        <ErrorNotice error={signIn.error} />
        <Button type="submit" variant="primary" disabled={signIn.isPending}>
          {t("Sign in")}
        </Button>
      </Form>
      <small>{t("No password, or forgotten it? Ask an admin for a one-time link.")}</small>
    </Doorway>
  );
}

export function useLinkToken(): string | null {
  return useLocationProperty(() =>
    location.pathname === "/sign-in"
      ? new URLSearchParams(location.hash.slice(1)).get("token")
      : null,
  );
}

export function LinkSignIn({ token }: { token: string }) {
  const { mutate: spend, error } = useMutation({
    mutationFn: (token: string) => answer(api.POST("/api/v1/auth/link/", { body: { token } })),
    onSuccess: (me) => {
      switchUser(me);
      navigate("/welcome", { replace: true });
    },
  });
  useEffect(() => spend(token), [spend, token]);
  return (
    <Doorway title={t("Sign in")}>
      {error ? (
        <>
          <ErrorNotice error={error} />
          <ButtonLink href="/">{t("Continue without the link")}</ButtonLink>
        </>
      ) : (
        <Loading what={t("your account")} />
      )}
    </Doorway>
  );
}

export function Welcome() {
  const me = useMe();
  return (
    <Doorway title={t("Set a password")}>
      <p className="muted">
        {t("You are signed in as")} <strong>{me.username}</strong>.{" "}
        {t("That link worked only once, and a password lets you sign in again.")}
      </p>
      <PasswordForm askCurrent={false} onDone={() => navigate("/slides", { replace: true })}>
        <ButtonLink href="/slides" variant="quiet">
          {t("Not now")}
        </ButtonLink>
      </PasswordForm>
    </Doorway>
  );
}
