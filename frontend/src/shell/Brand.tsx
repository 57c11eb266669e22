import { t } from "../i18n";
import { LanguageSwitch } from "../i18n/LanguageSwitch";
import logo from "./logo.svg";
import styles from "./Shell.module.css";

export function Brand() {
  return (
    <span className={styles.brand}>
      <img src={logo} alt="" width={24} height={24} />
      <span>Hemolux</span>
    </span>
  );
}

export function Disclaimer() {
  return (
    <footer className={styles.disclaimer}>
      <small>
        {t("Research software, not a certified medical device.")} <LanguageSwitch />
      </small>
    </footer>
  );
}
