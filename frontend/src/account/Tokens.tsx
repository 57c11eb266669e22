import { queryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { allPages, answer, api, queryClient } from "../api/client";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { ErrorNotice, Form, Input } from "../ui/Form";
import { formatTime } from "../ui/format";
import { Unloaded } from "../ui/Placeholder";
import { Notice } from "../ui/Status";

const tokensQuery = queryOptions({
  queryKey: ["tokens"],
  queryFn: () => allPages((page) => api.GET("/api/v1/tokens/", { params: { query: { page } } })),
});

export function Tokens() {
  const tokens = useQuery(tokensQuery);
  const onSuccess = () => queryClient.invalidateQueries(tokensQuery);
  const issue = useMutation({
    mutationFn: (name: string) => answer(api.POST("/api/v1/tokens/", { body: { name } })),
    onSuccess,
  });
  const revoke = useMutation({
    mutationFn: (id: string) =>
      answer(api.DELETE("/api/v1/tokens/{id}/", { params: { path: { id } } })),
    onSuccess,
  });
  const issued = tokens.data?.some((token) => token.id === issue.data?.id) && issue.data;
  return (
    <section className="card padded stack">
      <h2>{t("API tokens")}</h2>
      <p className="muted">
        {t("A token lets a script act with all of your rights.")}{" "}
        <a href="/api/v1/docs/">{t("The API")}</a>
      </p>
      {!tokens.data && <Unloaded what={t("your tokens")} query={tokens} />}
      {tokens.data?.map((token) => (
        <div key={token.id} className="row spread">
          <div>
            <strong>{token.name}</strong>
            <br />
            <small>
              {t("Made {{time}}", { time: formatTime(token.created_at) })} ·{" "}
              {token.last_used_at
                ? t("last used {{time}}", { time: formatTime(token.last_used_at) })
                : t("never used")}
            </small>
          </div>
          <Button
            aria-label={t("Revoke {{name}}", { name: token.name })}
            onClick={() => {
              if (
                confirm(
                  t("Scripts that use “{{name}}” will stop working. Revoke it?", {
                    name: token.name,
                  }),
                )
              ) {
                revoke.mutate(token.id);
              }
            }}
          >
            {t("Revoke")}
          </Button>
        </div>
      ))}
      {issued && (
        <Notice
          tone="working"
          icon={KeyRound}
          title={t("Copy this token now. It is shown only once.")}
        >
          <input
            aria-label={t("New token")}
            readOnly
            autoFocus
            value={issued.secret}
            onFocus={(event) => event.target.select()}
          />
        </Notice>
      )}
      <Form key={issue.data?.id} onSubmit={(value) => issue.mutate(value("name"))}>
        <Input label={t("What is the token for?")} name="name" maxLength={100} required />
        <ErrorNotice error={issue.error ?? revoke.error} />
        <div>
          <Button type="submit" disabled={issue.isPending}>
            {t("Make a token")}
          </Button>
        </div>
      </Form>
    </section>
  );
}
