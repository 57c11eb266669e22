import { useQuery } from "@tanstack/react-query";
import type { Schemas } from "../api/client";
import { Section } from "../models/Section";
import { Table } from "../models/Table";
import { SIMULATED } from "../slides/states";
import { DownloadLink } from "../ui/Button";
import { Facts } from "../ui/Facts";
import { ErrorNotice } from "../ui/Form";
import { Page } from "../ui/Page";
import { Unloaded } from "../ui/Placeholder";
import { Badge } from "../ui/Status";
import { studyQuery } from "./queries";
import { RunStanding } from "./RunStanding";
import styles from "./Training.module.css";

export function StudyPage({ id }: { id: string }) {
  const query = useQuery(studyQuery(id));
  const study = query.data;
  if (!study) return <Unloaded what="the study" query={query} />;
  return (
    <Page title={study.result?.title ?? "Illumination study"}>
      <RunStanding run={study} settings={{ ...study.study_settings, ...study.settings }} />
      <ErrorNotice error={query.error} />
      {study.result && <Result id={id} result={study.result} />}
    </Page>
  );
}

function Result({ id, result }: { id: string; result: Schemas["StudyResult"] }) {
  const simulated = result.simulated && <Badge {...SIMULATED} />;
  return (
    <>
      <Section title="Conclusions" aside={simulated}>
        {result.conclusions.map((sentence) => (
          <p key={sentence}>{sentence}</p>
        ))}
      </Section>
      {result.tables
        .filter(({ headings }) => headings.length)
        .map((table) => (
          <Section key={table.name} title={table.title} aside={simulated}>
            <p className="muted">{table.caption}</p>
            <ResultTable {...table} />
          </Section>
        ))}
      {result.figures.map(({ title, caption, columns, rows }) => (
        <Section key={title} title={title} aside={simulated}>
          <p className="muted">{caption}</p>
          <Table label={`${title}, figure`} columns={["", ...columns]}>
            {rows.map(({ name, panels }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                {panels.map((panel, index) => (
                  <td key={index}>
                    <Panel {...panel} />
                  </td>
                ))}
              </tr>
            ))}
          </Table>
        </Section>
      ))}
      <Section title="Method">
        <Facts facts={result.method.map(({ name, text }) => [name, text])} />
        <div className="row">
          {result.tables.map(({ name }, index) => (
            <DownloadLink key={name} href={`/api/v1/studies/${id}/tables/${index}/`}>
              {name}.csv
            </DownloadLink>
          ))}
        </div>
      </Section>
    </>
  );
}

/** A row with a note has no figures, and the note says why. */
function ResultTable({ title, headings, rows }: Schemas["StudyTable"]) {
  return (
    <Table label={`${title}, table`} columns={headings.map(({ text }) => text)}>
      {rows.map((row, index) => {
        const keys = headings.map(({ name }) => name).filter((key) => key in row);
        return (
          <tr key={index}>
            {keys.map((key) => (
              <td key={key}>
                {row[key]?.toLocaleString("en", { maximumFractionDigits: 3 }) ?? "–"}
              </td>
            ))}
            {row.note && (
              <td className="muted" colSpan={headings.length - keys.length}>
                {row.note}
              </td>
            )}
          </tr>
        );
      })}
    </Table>
  );
}

function Panel({ svg, png, description }: Schemas["StudyPanel"]) {
  // Inline, to take the theme's text colour. The assay draws it, and escapes any text in it.
  if (svg) return <span className={styles.panel} dangerouslySetInnerHTML={{ __html: svg }} />;
  return (
    <img className={styles.panel} src={`data:image/png;base64,${png ?? ""}`} alt={description} />
  );
}
