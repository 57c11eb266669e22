import { queryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { allPages, answer, api, queryClient } from "../api/client";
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
      <h2>API tokens</h2>
      <p className="muted">
        A token lets a script use <a href="/api/v1/docs/">the API</a> with all of your rights.
      </p>
      {!tokens.data && <Unloaded what="your tokens" query={tokens} />}
      {tokens.data?.map((token) => (
        <div key={token.id} className="row spread">
          <div>
            <strong>{token.name}</strong>
            <br />
            <small>
              Made {formatTime(token.created_at)} ·{" "}
              {token.last_used_at ? `last used ${formatTime(token.last_used_at)}` : "never used"}
            </small>
          </div>
          <Button
            aria-label={`Revoke ${token.name}`}
            onClick={() => {
              if (confirm(`Scripts that use “${token.name}” will stop working. Revoke it?`)) {
                revoke.mutate(token.id);
              }
            }}
          >
            Revoke
          </Button>
        </div>
      ))}
      {issued && (
        <Notice tone="working" icon={KeyRound} title="Copy this token now. It is shown only once.">
          <input
            aria-label="New token"
            readOnly
            autoFocus
            value={issued.secret}
            onFocus={(event) => event.target.select()}
          />
        </Notice>
      )}
      <Form key={issue.data?.id} onSubmit={(value) => issue.mutate(value("name"))}>
        <Input label="What is the token for?" name="name" maxLength={100} required />
        <ErrorNotice error={issue.error ?? revoke.error} />
        <div>
          <Button type="submit" disabled={issue.isPending}>
            Make a token
          </Button>
        </div>
      </Form>
    </section>
  );
}
